"""A paragraph for a paper's methods, which says what was done to this map and nothing else."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpe_core.collection.method_text import themes_method
from kpe_core.collection.review.prisma import PrismaFlow
from kpe_core.collection.screening.report import p_text, state_of, stopping_of
from kpe_core.collection.screening.stopping import SIGNIFICANCE, TARGET_RECALL_PERCENT
from kpe_core.output.tables import shown
from kpe_core.version import __version__

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_LONGEST_QUOTED = 400
_MOST_SOURCES = 10


def review_methods(theme_map: "ThemeMap") -> str:
    """One paragraph."""
    flow = PrismaFlow.of(theme_map)
    sentences = [
        *_search(theme_map, flow),
        *_screening(theme_map, flow),
        *_stopping(theme_map),
        _what_is_mapped(flow),
        f"Keyphrases were extracted by {theme_map.collection.encodings.model}.",
        themes_method(theme_map),
    ]
    if theme_map.trends:
        sentences.append(
            f"The share of each theme and phrase since {theme_map.trends.since} was compared with its earlier share by "
            f"Fisher's exact test at 0.05, with Bonferroni's correction."
        )
    sentences.append(f"The analysis used Keyphrase Lab {__version__}.")
    return shown(" ".join(sentences)) + "\n"


def _search(theme_map: "ThemeMap", flow: PrismaFlow) -> Iterator[str]:
    query = theme_map.request.screening.query
    search = f"The search “{query}”" if 0 < len(query) <= _LONGEST_QUOTED else "The search"
    sources = ""
    if 1 < len(flow.sources) <= _MOST_SOURCES:
        sources = f" ({'; '.join(f'{count:,} in {source}' for source, count in flow.sources.items())})"
    yield f"{search} gave {_counted(flow.total, 'record')}{sources}."
    if theme_map.request.keep_duplicates or theme_map.collection.selection.counts is None:
        yield "Duplicates were not removed."
    else:
        removed = f"removed {_counted(flow.duplicates, 'duplicate')}" if flow.duplicates else "found no duplicates"
        yield f"Automatic matching {removed}."
    if flow.unusable:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in flow.unusable.items())
        yield f"We left out {_counted(sum(flow.unusable.values()), 'record')} before screening ({reasons})."
    if flow.dropped_unread:
        unread = _counted(sum(flow.dropped_unread.values()), "record")
        themes = "; ".join(f"“{name}”" for name in flow.dropped_unread)
        yield f"We dropped {unread} unread, by their theme ({themes})."


def _screening(theme_map: "ThemeMap", flow: PrismaFlow) -> Iterator[str]:
    if not flow.screened:
        return
    yield f"We screened {_counted(flow.screened, 'record')}, kept {flow.kept:,} and excluded {flow.excluded:,}."
    if ranked := sum(decision.ranked for decision in state_of(theme_map).decisions.values()):
        question = theme_map.request.screening.question
        guide = f"the question “{question}”" if len(question) <= _LONGEST_QUOTED else "a text that describes the topic"
        share = "They" if ranked == flow.screened else f"Of these, {ranked:,}"
        yield (
            f"{share} came in the order of a linear support vector machine on TF-IDF, latent semantic "
            "analysis and MiniLM sentence embeddings, which was fitted again after every decision"
            + (f" and combined with the similarity to {guide}." if question else ".")
        )


def _stopping(theme_map: "ThemeMap") -> Iterator[str]:
    state = state_of(theme_map)
    if not state.read or not state.undecided:
        return
    yield f"That left {_counted(state.undecided, 'record')} unscreened."
    if not state.sample:
        return
    test = stopping_of(state)
    rule = "The stopping rule of Callaghan and Müller-Hansen (2020, Systematic Reviews 9, 273)"
    hypothesis = f"that recall was below {TARGET_RECALL_PERCENT}%"
    if not test.is_met:
        yield f"{rule} was not met: a hypergeometric test could not reject {hypothesis} ({p_text(test.p)})."
        return
    yield f"{rule} was met: a hypergeometric test rejected {hypothesis} at the {SIGNIFICANCE} level ({p_text(test.p)})."
    scope = ", and does not cover the records that were dropped unread" if state.dropped_unread else ""
    yield f"The test assumes that the ranking is better than a random order{scope}."


def _what_is_mapped(flow: PrismaFlow) -> str:
    if flow.mapped == flow.kept:
        return f"The map shows the {_counted(flow.kept, 'kept record')}."
    unscreened = f", of which {flow.not_screened:,} had not been screened" if flow.screened else ""
    return f"The map shows {_counted(flow.mapped, 'record')}{unscreened}."


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
