"""A document's picture, laid out once and not again on every rerun."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kpe_core.encoders import hub
from kpe_core.ui.ranking import fetch_encoder

if TYPE_CHECKING:
    from kpe_core.disk.picture import Picture
    from kpe_core.rankers.ranking import Ranking

_last: "WeakKeyDictionary[Ranking, tuple[object, Picture]]" = WeakKeyDictionary()


def cached_picture(ranking: "Ranking", *, title: str = "", listed: tuple[int, ...] | None = None) -> "Picture":
    """`document_picture`. The last one of a ranking is kept for as long as the ranking is.

    One of `listed` phrases is the small one, which has one view.
    """
    from kpe_core.disk.one_document import document_picture, in_ball

    kept = _last.get(ranking)
    if kept is None or kept[0] != (title, listed):
        in_ball(ranking)
        if ranking.candidates.words.language.code == "en":
            fetch_encoder(hub.MINILM)  # For the model of terms.
        picture = document_picture(ranking, title=title, listed=listed, all_views=listed is None)
        kept = _last[ranking] = (title, listed), picture
    return kept[1]
