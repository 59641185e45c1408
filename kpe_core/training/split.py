"""Which documents are trained on, which choose the weights, and which judge them. No text has two of these roles."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import DuplicateDecisions
from kpe_core.documents.duplicates.merging import merge_duplicates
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
        groups = list(by_hash(corpora).values())
        size = min(MOST_SET_ASIDE, round(SHARE_SET_ASIDE * len(groups)))
        training = [document for group in groups[size:-size] for document in group]
        validation = [group[-1] for group in groups[:size]]
        return cls({"training": training}, {"validation": validation}, [group[-1] for group in groups[-size:]])

    @property
    def set_aside(self) -> list[Document]:
        """The documents that must not be learned from."""
        return [*(document for corpus in self.validation.values() for document in corpus), *self.held_out]

    def without_overlap(self) -> "Split":
        """Less the training documents that are also set aside: a score on those would only measure memory."""
        if not self.set_aside:
            return self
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

    def merged(self, decisions: DuplicateDecisions, published: Collection[str]) -> "Split":
        """With each work once, in the first corpus that has it. Validation comes first, so it keeps what it shares."""
        validation, training = dict(self.validation), dict(self.training)
        documents: list[Document] = []
        homes: dict[str, list[Document]] = {}
        for corpora in (validation, training):
            for name in [name for name in corpora if name not in published]:
                home: list[Document] = []
                for document in corpora[name]:
                    id = f"{name} {len(documents) + 1}" if document.id in homes else document.id
                    documents.append(replace(document, id=id))
                    homes[id] = home
                corpora[name] = home
        for document in merge_duplicates(documents, decisions).documents if documents else ():
            homes[document.id].append(document)
        validation, training = ({name: kept for name, kept in part.items() if kept} for part in (validation, training))
        if not training:
            raise KpeError("Every training document is a copy of a validation document. Leave out `validation=`.")
        return replace(self, training=training, validation=validation)


def by_hash(corpora: Corpora) -> dict[float, list[Document]]:
    """The documents that have a usable label, grouped by their text and in the order of its hash."""
    documents = [document for corpus in corpora.values() for document in corpus]
    usable = LabelCount.of(documents).require(FEWEST_DOCUMENTS, ", ".join(corpora))
    distinct: dict[float, list[Document]] = {}
    for document in sorted(usable, key=lambda one: one.keyphrases):
        distinct.setdefault(text_hash(document), []).append(document)
    if len(distinct) < FEWEST_DOCUMENTS:
        raise KpeError(f"Only {len(distinct)} of the texts differ. Give at least {FEWEST_DOCUMENTS} different ones.")
    return dict(sorted(distinct.items()))


def text_hash(document: Document) -> float:
    """A number from 0 to 1 that no change of case, spacing or punctuation alters."""
    return int(digest("".join(filter(str.isalnum, document.full_text.casefold())))[:13], 16) / 16**13
