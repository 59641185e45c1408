"""A document's picture, laid out once and not again on every rerun."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from kpe_core.maps.picture import Picture
    from kpe_core.rankers.ranking import Ranking

_last: "WeakKeyDictionary[Ranking, tuple[object, Picture]]" = WeakKeyDictionary()


def cached_picture(ranking: "Ranking", *, title: str = "", listed: tuple[int, ...] | None = None) -> "Picture":
    """`document_picture`. The last one of a ranking is kept for as long as the ranking is."""
    from kpe_core.maps.one_document import document_picture

    kept = _last.get(ranking)
    if kept is None or kept[0] != (title, listed):
        kept = _last[ranking] = (title, listed), document_picture(ranking, title=title, listed=listed)
    return kept[1]
