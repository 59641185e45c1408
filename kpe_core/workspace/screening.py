"""A collection's screening in a workspace. It serves all the collection's maps, and is deleted with it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kpe_core.collection.screening.record import NO_SCREENING, Screening
from kpe_core.errors import KpeError
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap


def screening_of(corpus: CorpusChoice) -> Screening:
    """What was last stored. A record that cannot be read is an error, so that nothing is written over it."""
    values = corpus.workspace.values
    stored = values.get(_key(corpus))
    if stored is None and not corpus.workspace.read(values.name, _key(corpus)):
        return NO_SCREENING
    return Screening.from_json(stored)


def change_screening(corpus: CorpusChoice, change: Callable[[Screening], Screening]) -> None:
    """Store the changed screening, with no other tab in between. If it does not reach the disk, nothing changes."""
    workspace = corpus.workspace
    with workspace.transaction():
        before = screening_of(corpus)
        workspace.values.put(_key(corpus), change(before).to_json())
    if "writing" in workspace.troubles:
        workspace.values.put(_key(corpus), before.to_json())
        raise KpeError("That could not be saved, so it was not done. Free some space on the disk, and try again.")


def keep_screening(corpus: CorpusChoice, screening: Screening) -> None:
    """Store `screening` in place of the earlier one."""
    change_screening(corpus, lambda _: screening)


def drop_theme(corpus: CorpusChoice, theme_map: "ThemeMap", theme_id: str, name: str) -> None:
    """Drop the theme's undecided papers, unless that leaves nothing to map. `name` is what the user saw."""
    from kpe_core.collection.screening.screener import without_theme

    if (theme_id, name) not in ((theme.id, theme.name) for theme in theme_map.themes):
        raise KpeError("The map had changed meanwhile, so nothing was dropped. Choose the theme again.")

    def change(before: Screening) -> Screening:
        after = without_theme(before, theme_map, theme_id)
        theme_map.collection.selection.screened(after)
        return after

    change_screening(corpus, change)


def _key(corpus: CorpusChoice) -> str:
    return library.key_for(corpus.item or corpus.name, "screening")
