"""Which of a corpus's documents are trained on, which choose the weights, and which judge them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest

FEWEST_DOCUMENTS = 20
_SHARE_SET_ASIDE = 0.15
_MOST_SET_ASIDE = 300


@dataclass(frozen=True)
class Split:
    """Documents to learn from, to choose the weights on, and to report on."""

    training: tuple[Document, ...]
    validation: tuple[Document, ...]
    held_out: tuple[Document, ...]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Split":
        """Set about 15% aside twice. A document's part follows from its own words, whatever others come and go.

        So a repeated text, which is used once, cannot leak. Only 300 of a part that is set aside are scored. If chance
        leaves such a part empty, it takes the training document whose lot is nearest.
        """
        drawn = {_lot(document): document for document in sorted(documents, key=lambda one: one.keyphrases)}
        if len(drawn) < FEWEST_DOCUMENTS:
            raise KpeError(f"Only {len(drawn)} of the texts differ. Give at least {FEWEST_DOCUMENTS} different ones.")
        ordered = tuple(drawn[lot] for lot in sorted(drawn))
        low = max(1, sum(lot < _SHARE_SET_ASIDE for lot in drawn))
        high = max(1, sum(lot > 1 - _SHARE_SET_ASIDE for lot in drawn))
        return cls(ordered[low:-high], ordered[:low][:_MOST_SET_ASIDE], ordered[-high:][-_MOST_SET_ASIDE:])

    @classmethod
    def shuffled(cls, documents: Sequence[Document]) -> "Split":
        """Version 0.1's split, with which a run that it began must go on."""
        distinct = list({document.full_text: document for document in documents}.values())
        random.Random(0).shuffle(distinct)
        size = min(_MOST_SET_ASIDE, round(_SHARE_SET_ASIDE * len(distinct)))
        return cls(tuple(distinct[2 * size :]), tuple(distinct[:size]), tuple(distinct[size : 2 * size]))


def _lot(document: Document) -> float:
    """A number from 0 to 1 that no change of case, spacing or punctuation alters."""
    return int(digest("".join(filter(str.isalnum, document.full_text.casefold())))[:13], 16) / 16**13
