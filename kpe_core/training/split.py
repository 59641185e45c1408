"""Which documents are trained on, which choose the weights, and which judge them. No text has two of these roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.notices import inform
from kpe_core.storage.digests import digest
from kpe_core.training.labels import LabelCount

Corpora = Mapping[str, Sequence[Document]]

FEWEST_DOCUMENTS = 20
SHARE_SET_ASIDE = 0.15
MOST_SET_ASIDE = 300


@dataclass(frozen=True)
class Split:
    """Corpora to learn from, corpora to choose the weights on, and documents to report on."""

    training: Corpora
    validation: Corpora
    held_out: Sequence[Document] = ()

    @classmethod
    def of(cls, corpora: Corpora) -> "Split":
        """Set 15% of the labelled texts aside twice, but at most 300, and train on all the others.

        The texts with the lowest and the highest hashes are set aside, so few change their part when others are added.
        """
        documents = list(by_hash(corpora).values())
        size = min(MOST_SET_ASIDE, round(SHARE_SET_ASIDE * len(documents)))
        return cls({"training": documents[size:-size]}, {"validation": documents[:size]}, documents[-size:])

    @property
    def set_aside(self) -> list[Document]:
        """The documents that must not be learned from."""
        return [*(document for corpus in self.validation.values() for document in corpus), *self.held_out]

    def without_overlap(self) -> "Split":
        """Less the training documents that are also set aside: a score on those would only measure memory."""
        set_aside = set(map(text_hash, self.set_aside))
        training = {}
        for name, corpus in self.training.items():
            training[name] = [document for document in corpus if text_hash(document) not in set_aside]
            shared = f"{len(corpus) - len(training[name]):,} of the {len(corpus):,} documents of {name}"
            if not training[name]:
                raise KpeError(f"{shared} are also validation documents. Name others, or leave out `validation=`.")
            if len(training[name]) < len(corpus):
                inform(f"Left out of training, since they are also validation documents: {shared}.")
        return replace(self, training=training)


def by_hash(corpora: Corpora) -> dict[float, Document]:
    """One document for each text that has a usable label, in the order of their hashes."""
    documents = [document for corpus in corpora.values() for document in corpus]
    usable = LabelCount.of(documents).require(FEWEST_DOCUMENTS, ", ".join(corpora))
    distinct = {text_hash(document): document for document in sorted(usable, key=lambda one: one.keyphrases)}
    if len(distinct) < FEWEST_DOCUMENTS:
        raise KpeError(f"Only {len(distinct)} of the texts differ. Give at least {FEWEST_DOCUMENTS} different ones.")
    return dict(sorted(distinct.items()))


def text_hash(document: Document) -> float:
    """A number from 0 to 1 that no change of case, spacing or punctuation alters."""
    return int(digest("".join(filter(str.isalnum, document.full_text.casefold())))[:13], 16) / 16**13
