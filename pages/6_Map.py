"""The map of a collection: its themes, its vocabulary and its trends."""

from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.viewer import show_map
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up

set_up("Map", "See what a collection is about: its themes, its vocabulary, and what is rising.")
stored, bar = choose_map()
with showing_errors():
    show_map(stored, bar)
