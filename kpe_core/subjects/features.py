"""The terms that could suit a document, and the features by which each is judged."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp

from kpe_core.arrays import Indices
from kpe_core.extraction.result import Extraction
from kpe_core.subjects.embedding import DocumentEmbedding, Vectors, normalized
from kpe_core.subjects.examples import Examples, ExampleVotes, token_counts
from kpe_core.subjects.ranks import best, log_ranks
from kpe_core.subjects.term_space import TermSpace
from kpe_core.terms.vocabulary.mentions import Mention, mentions_in
from kpe_core.text.words import Words

# A saved indexer's network reads these in this order. A change to any of them is a new version of that format.
MEANING = (
    "cosine", "cosine_gap", "cosine_rank", "cosine_share", "best_passage", "first_passage", "nearest_keyphrase",
    "keyphrase_share", "keyphrase_closeness", "centrality", "coverage", "full_coverage", "term_words",
)  # fmt: skip
WORDING = (
    "mentioned", "mentions", "earliness", "in_first_sentence", "keyphrase_confidence", "by_preferred_label", "whole",
    "rivals", "narrower_mentions", "narrower_cosine", "broader_mentioned",
)  # fmt: skip
EXAMPLES = (
    "examples", "uses", "unused", "base_rate", "ridge", "ridge_root", "ridge_rank", "neighbours", "nearest_example",
    "mention_precision", "mention_record", "silence", "label_profile", "usual_cosine",
)  # fmt: skip
FEATURES = (*MEANING, *WORDING, *EXAMPLES)

_BY_MEANING, _BY_EXAMPLES, _BY_MENTION, _BY_KEYPHRASE = 50, 50, 100, 2
_KEYPHRASES_EMBEDDED = 12
_TEMPERATURE = 0.05
_BROADER_STEPS = 3

Columns = dict[str, Any]


@dataclass(frozen=True, eq=False)
class TermCandidates:
    """`features` is [terms, `FEATURES`]. By term, `mentions` has its own, and `narrower` those of terms below it."""

    terms: Indices
    features: Vectors
    mentions: Mapping[int, Sequence[Mention]]
    narrower: Mapping[int, Sequence[Mention]]
    votes: ExampleVotes | None


def term_candidates(
    words: Words,
    embedding: DocumentEmbedding,
    keyphrases: Extraction,
    space: TermSpace,
    examples: Examples | None = None,
    *,
    left_out: int | None = None,
    least: int = 0,
) -> TermCandidates:
    """At `least` so many, if the vocabulary has them. If the document is an example, its row must be `left_out`."""
    all_mentions = mentions_in(words, space.vocabulary)
    mentions = defaultdict[int, list[Mention]](list)
    for mention in all_mentions:
        mentions[mention.concept].append(mention)
    narrower = _narrower_mentions(mentions, space.vocabulary.index.broader)
    cosines = space.vectors @ embedding.vector
    phrases = keyphrases[:_KEYPHRASES_EMBEDDED]
    phrase_cosines = space.embedded([phrase.text for phrase in phrases]) @ space.vectors.T
    coverage = space.coverage(words.text)

    shortlists = [best(cosines, max(_BY_MEANING, least)), best(cosines + 0.2 * coverage, _BY_MEANING)]
    shortlists += [best(row, _BY_KEYPHRASE) for row in phrase_cosines]
    for group, count in ((mentions, _BY_MENTION), (narrower, _BY_MENTION // 5)):
        members = np.array(list(group), dtype=np.int64)
        shortlists.append(members[best(cosines[members], count)])
    votes = None
    if examples is not None:
        votes = examples.votes(token_counts(words, all_mentions, space.vocabulary), embedding.vector, left_out)
        ridge, neighbours = examples.by_term @ votes.ridge, examples.by_term @ votes.neighbours
        voted = best(ridge + neighbours, _BY_EXAMPLES)
        shortlists.append(voted[(ridge + neighbours)[voted] > 1e-6])
    terms = np.unique(np.concatenate(shortlists))

    confidences = np.array([phrase.confidence or 0.0 for phrase in phrases], dtype=np.float32)
    columns = _of_meaning(terms, cosines, phrase_cosines, confidences, embedding, space)
    columns |= {"coverage": coverage[terms], "full_coverage": coverage[terms] > 0.999}
    columns |= _of_wording(terms, words, mentions, keyphrases, space)
    below = [narrower.get(term, ()) for term in terms.tolist()]
    columns["narrower_mentions"] = np.log1p([len(group) for group in below])
    columns["narrower_cosine"] = [max((cosines[mention.concept] for mention in group), default=0) for group in below]
    if examples is not None and votes is not None:
        columns |= _of_examples(terms, columns["mentioned"], examples, votes, space)
    else:
        columns |= dict.fromkeys(EXAMPLES, np.zeros(len(terms)))
    features = np.array([columns[name] for name in FEATURES], dtype=np.float32).T
    return TermCandidates(terms, features, dict(mentions), narrower, votes)


def _narrower_mentions(mentions: Mapping[int, list[Mention]], broader: list[list[int]]) -> dict[int, list[Mention]]:
    narrower = defaultdict[int, list[Mention]](list)
    for term, places in mentions.items():
        ancestors, level = set[int](), {term}
        for _ in range(_BROADER_STEPS):
            level = {parent for child in level for parent in broader[child]}
            ancestors |= level
        for ancestor in sorted(ancestors - {term}):
            narrower[ancestor] += places
    return dict(narrower)


def _of_meaning(
    terms: Indices,
    cosines: Vectors,
    phrase_cosines: Vectors,
    confidences: Vectors,
    embedding: DocumentEmbedding,
    space: TermSpace,
) -> Columns:
    by_passage = space.vectors[terms] @ embedding.passages.T
    by_phrase = phrase_cosines[:, terms]
    # Each keyphrase shares its confidence among the terms, by a softmax of their cosines.
    shares = np.exp((by_phrase - 1) / _TEMPERATURE)
    shares /= shares.sum(axis=1, keepdims=True) + np.exp((0.5 - 1) / _TEMPERATURE)
    return {
        "cosine": cosines[terms],
        "cosine_gap": cosines[terms] - cosines.max(),
        "cosine_rank": log_ranks(cosines[terms]),
        "cosine_share": cosines[terms] / _TEMPERATURE - logsumexp(cosines[terms] / _TEMPERATURE),
        "best_passage": by_passage.max(axis=1),
        "first_passage": by_passage[:, 0],
        "nearest_keyphrase": by_phrase.max(axis=0, initial=0),
        "keyphrase_share": np.sqrt(confidences @ shares),
        "keyphrase_closeness": confidences @ by_phrase / max(confidences.sum(), 1e-6),
        "centrality": space.centrality[terms] - space.centrality.mean(),
        "term_words": space.word_counts[terms].clip(max=4),
    }


def _of_wording(
    terms: Indices, words: Words, mentions: Mapping[int, list[Mention]], keyphrases: Extraction, space: TermSpace
) -> Columns:
    index = space.vocabulary.index
    confidence_at = {span: phrase.confidence or 0.0 for phrase in keyphrases for span in phrase.spans}
    longest = np.zeros(len(words), np.int64)  # For each word, the length of the longest mention that holds it.
    for places in mentions.values():
        for mention in places:
            longest[mention.start : mention.end] = longest[mention.start : mention.end].clip(
                mention.end - mention.start
            )
    names = WORDING[: WORDING.index("narrower_mentions")]
    rows = np.zeros((len(terms), len(names)), np.float32)
    for row, term in enumerate(terms.tolist()):
        if places := mentions.get(term, []):
            rows[row] = (
                1,
                np.log(len(places)),
                1 / (1 + places[0].start / 50),
                places[0].start < words.sentences[0][1],
                np.sqrt(max(confidence_at.get(words.span(place.start, place.end), 0.0) for place in places)),
                any(index.labels[place.label] == index.terms[term] for place in places),
                any(longest[place.start] == place.end - place.start for place in places),
                min(place.rivals for place in places) > 0,
            )
    columns: Columns = dict(zip(names, rows.T, strict=True))
    columns["broader_mentioned"] = [any(parent in mentions for parent in index.broader[term]) for term in terms]
    return columns


def _of_examples(
    terms: Indices, is_mentioned: Vectors, examples: Examples, votes: ExampleVotes, space: TermSpace
) -> Columns:
    count = len(examples) - (votes.left_out is not None)
    uses, mentions, both = examples.tallies(terms, votes.left_out)
    ridge, neighbours = examples.by_term @ votes.ridge, examples.by_term @ votes.neighbours
    likely = best(ridge, 20)
    profile = normalized(ridge[likely].clip(0) @ space.vectors[likely])
    trust = count / (count + 20)
    return {
        "examples": np.full(len(terms), np.log1p(count)),
        "uses": np.log1p(uses),
        "unused": (uses == 0) * np.log1p(count),
        "base_rate": np.sqrt(uses / (count + 5)),
        "ridge": ridge[terms].clip(-0.2, 1.2),
        "ridge_root": np.sqrt(ridge[terms].clip(0, 1)),
        "ridge_rank": trust * np.exp(-log_ranks(ridge[terms].round(5)) / 2) * (uses > 0),
        "neighbours": trust * np.sqrt(neighbours[terms].clip(0)),
        "nearest_example": examples.nearest_similarity(votes, terms),
        # How often a mention meant the term; and, if there is none here, how seldom the term came without one.
        "mention_precision": is_mentioned * np.log((both + 0.5) / (mentions - both + 1) * 2),
        "mention_record": is_mentioned * np.log1p(mentions),
        "silence": (1 - is_mentioned) * np.log((uses - both + 1) / (both + 1)),
        "label_profile": trust * (space.vectors[terms] @ profile),
        "usual_cosine": trust * (space.vectors[terms] @ examples.mean_vector),
    }
