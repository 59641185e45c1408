"""Sort a collection into the user's own categories, on the vectors that the map already has.

A category is a term of the subjects engine, whose encoder reads its name and its description. The collection then
sharpens that: a document is like its neighbours, and like the others that a category has drawn.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.categories import Category
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.meaning import unit
from kpe_core.encoders import hub
from kpe_core.notices import warn
from kpe_core.storage.digests import digest
from kpe_core.subjects.keywords import stems_of
from kpe_core.text.english.function_words import is_function_word

# The weights were chosen on collections that `benchmarks/themes.py` does not report on.
_WORD_WEIGHT = 0.8
_EXAMPLE_WEIGHT = 0.4
_MEMBER_WEIGHT = 0.5
_CENTRING = 0.75  # The share of a category's mean score that is taken off, since a broad name is near every document.
_NEIGHBOURS = 20
_ROUNDS = 2
_TEMPERATURE = 0.03
_EXAMPLE_VOTES = 3
_CLEAR_SCORE = 0.2  # A category stays empty unless it is some document's best, with this score.
_LEAST_SCORE = 0.1  # A document that reaches it for no category is in none.
_LARGEST_GAP = 0.2  # Behind its best category, past which nothing can put a document there.
_PASSAGE_CHARACTERS = 120  # The encoder of terms reads 32 pieces.
_FEWEST_TITLE_WORDS = 4
_DOI_PREFIX = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")


def sorted_into(categories: Sequence[Category], collection: EncodedCollection, *, strictly: bool = False) -> Indices:
    """The number of each document's category, or `len(categories)` for one that is like none of them.

    A second list, such as of methods or outcomes, is sorted `strictly`: many papers have none, and would hide a gap.
    """
    examples, passages = _examples_and_passages(categories, collection)
    vectors = unit(collection.vectors - collection.vectors.mean(axis=0))
    by_name = collection.meanings @ _category_vectors(categories, passages, collection.encoder).T
    by_name += _WORD_WEIGHT * _word_overlaps(categories, passages, collection)
    centres = np.array([vectors[members].sum(axis=0) / max(1, len(members)) for members in examples])
    by_examples = vectors @ centres.T
    is_possible = _possible_categories(by_name + by_examples.clip(0), _CLEAR_SCORE if strictly else _LEAST_SCORE)
    neighbours = nearest_others(collection.vectors, min(_NEIGHBOURS, len(vectors) // (2 * len(categories))))
    first_scores = _with_neighbours(
        by_name - _CENTRING * by_name.mean(axis=0) + _EXAMPLE_WEIGHT * by_examples, neighbours
    )
    scores = first_scores
    for _ in range(_ROUNDS):
        votes = softmax(scores / _TEMPERATURE, axis=1) * is_possible
        for category, members in enumerate(examples):
            votes[members] = _EXAMPLE_VOTES * np.eye(len(categories))[category]
        scores = first_scores + _MEMBER_WEIGHT * _with_neighbours(_cosines_to_others(vectors, votes), neighbours)
    labels = np.where(is_possible.any(axis=1), np.where(is_possible, scores, -np.inf).argmax(axis=1), len(categories))
    for category, members in reversed(list(enumerate(examples))):
        labels[members] = category
    return labels


def _possible_categories(scores: Floats, least: float) -> NDArray[np.bool_]:
    """[documents, categories], by each document's own words. Without this, the odd ones would fill a true gap."""
    best = scores.max(axis=1, keepdims=True)
    is_present = ((scores == best) & (scores >= _CLEAR_SCORE)).any(axis=0)
    return np.asarray(is_present & (scores >= (best - _LARGEST_GAP).clip(least)))


def _with_neighbours(scores: Floats, neighbours: Indices) -> Floats:
    return (scores + scores[neighbours].mean(axis=1)) / 2 if neighbours.size else scores


def _cosines_to_others(vectors: Floats, votes: Floats) -> Floats:
    """[documents, categories]: the cosine to the weighted mean of a category's other documents."""
    totals = votes.T @ vectors
    products = vectors @ totals.T
    lengths = np.sqrt(((totals**2).sum(axis=1) - 2 * votes * products + votes**2).clip(0))
    return np.asarray((products - votes) / lengths.clip(1))


def _category_vectors(categories: Sequence[Category], passages: list[list[str]], encoder: str) -> Floats:
    """A name and its description count alike."""
    from kpe_core.documents.readers.vocabularies import Label
    from kpe_core.subjects.term_space import TermSpace, is_english
    from kpe_core.terms.vocabulary.vocabulary import vocabulary_of

    vocabulary = vocabulary_of([Label(category.name, category.name) for category in categories])
    if encoder == hub.MINILM and not is_english(vocabulary):
        warn("The categories' names seem not to be English, as the documents are. Describe each one in English.")
    space = TermSpace(vocabulary, encoder)
    vectors = space.embedded([f"A paper about {category.name}" for category in categories]).astype(np.float64)
    for number, texts in enumerate(passages):
        if pieces := [piece for text in texts for piece in textwrap.wrap(text, _PASSAGE_CHARACTERS)]:
            vectors[number] += unit(space.embedded(pieces).astype(np.float64).sum(axis=0))
    return unit(vectors)


def _word_overlaps(categories: Sequence[Category], passages: list[list[str]], collection: EncodedCollection) -> Floats:
    """[documents, categories]: the TF-IDF cosine of the stems. A title counts twice."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [f"{document.title} {document.full_text}" for document in collection.documents]
    if not any(map(_WORD.search, texts)):
        return np.zeros((len(texts), len(categories)))
    weighting = TfidfVectorizer(analyzer=stems_of, sublinear_tf=True)
    documents = weighting.fit_transform(texts)
    queries = [" ".join([category.name, *more]) for category, more in zip(categories, passages, strict=True)]
    content_words = [" ".join(word for word in _WORD.findall(query) if not is_function_word(word)) for query in queries]
    return np.asarray((documents @ weighting.transform(content_words).T).toarray())


def _examples_and_passages(
    categories: Sequence[Category], collection: EncodedCollection
) -> tuple[list[list[int]], list[list[str]]]:
    """Each category's examples that the collection has; and its description, with the titles of the other examples."""
    numbers = _numbers_by_reference(collection)
    examples, passages, unknown = [], [], []
    for category in categories:
        found = {example: _number_of(example, numbers) for example in category.examples}
        others = [example for example, number in found.items() if number is None]
        titles = [example for example in others if len(example.split()) >= _FEWEST_TITLE_WORDS]
        unknown += [example for example in others if example not in titles]
        examples.append([number for number in found.values() if number is not None])
        passages.append(list(filter(None, [category.description, *titles])))
    if unknown:
        warn(f"Examples that are no id, DOI or title of the collection: {len(unknown):,}, such as {unknown[0]!r}.")
    return examples, passages


def _numbers_by_reference(collection: EncodedCollection) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for number, document in enumerate(collection.documents):
        for record in collection.selection.merged[document.id]:
            numbers |= {f"id {record.id}": number, _plain(record.doi): number, _plain(record.title): number}
    numbers.pop("", None)
    return numbers


def _number_of(example: str, numbers: dict[str, int]) -> int | None:
    return numbers.get(f"id {example}", numbers.get(_plain(example)))


def _plain(reference: str) -> str:
    return "".join(_WORD.findall(_DOI_PREFIX.sub("", reference).casefold()))


def with_lasting_examples(categories: Sequence[Category], collection: EncodedCollection) -> tuple[Category, ...]:
    """The categories with a title or a DOI for each example's id, which may be another paper's in a later search."""
    numbers = _numbers_by_reference(collection) if categories else {}

    def lasting(example: str) -> str:
        if (number := numbers.get(f"id {example}")) is None:
            return example
        document = collection.documents[number]
        names = (name for name in (document.title, document.doi) if _number_of(name, numbers) == number)
        return next(names, example)

    return tuple(replace(category, examples=tuple(map(lasting, category.examples))) for category in categories)


def categories_digest(categories: Sequence[Category], collection: EncodedCollection) -> str:
    """Tells whether kept themes were sorted by this list. It is empty for no list."""
    lasting = [category.to_json() for category in with_lasting_examples(categories, collection)]
    return digest(lasting)[:16] if categories else ""
