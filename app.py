"""Extract: the home page."""

from kpe_core.ui.page import set_up
from kpe_core.ui.widgets import document_editor, method_picker

set_up("Extract", "Paste a document and get its keyphrases, ranked.")
document_editor()
method_picker()
