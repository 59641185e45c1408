"""A map as plain records: JSON, a table that joins to the input, and a summary to read."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kpe_core.collection.contrasts import Contrast
from kpe_core.collection.edits import stored
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.documents.document import Document, Origin
from kpe_core.extraction.record import ExtractionRecord, PhraseRecord
from kpe_core.extraction.sheets import unused, wide_rows
from kpe_core.output.tables import printable, text_table

FORMAT_VERSION = 1
DIRECTIONS = {1: "rising", 0: "no clear change", -1: "falling"}

Plain = dict[str, Any]


def theme_records(found: ThemeMap) -> list[Plain]:
    """Themes by their ids, each before its sub-themes."""
    disk, trends = found.layout.tree.disk.tolist(), found.trends
    records = [
        {
            "id": theme.id,
            "name": theme.name,
            "parent": found.themes[theme.parent].id or None,
            "phrases": [found.phrases.all[phrase].text for phrase in theme.phrases],
            "documents": len(theme.typical),
            "typical": [found.survey.documents[member].id for member in theme.typical[:5]],
            "x": disk[number][0],
            "y": disk[number][1],
        }
        | (_over_time(found, theme.typical, trends.themes.get(number)) if trends else {})
        for number, theme in enumerate(found.themes)
        if number
    ]
    return sorted(records, key=lambda record: list(map(int, record["id"].split("."))))


def document_records(found: ThemeMap) -> list[Plain]:
    """Documents in the order of the input."""
    records = []
    for own in found.survey.places.argsort().tolist():
        home = found.themes[found.homes[own]]
        x, y = found.layout.documents[own].tolist()
        records.append(
            {
                "id": found.survey.documents[own].id,
                "theme": found.themes[home.top].id,
                "subtheme": home.id if home.parent else None,
                "x": x,
                "y": y,
                "fit": round(float(found.fits[own]), 3),
                "fits_badly": bool(found.strays[own]),
                "phrases": [found.phrases.all[phrase].text for phrase in found.phrases.own[own]],
            }
        )
    return records


def phrase_records(found: ThemeMap) -> list[Plain]:
    """All phrases, the commonest first. Only those of the vocabulary can have a broader one."""
    phrases, vocabulary, trends = found.phrases.all, found.vocabulary, found.trends
    records = []
    for number, phrase in enumerate(phrases):
        placed = number < len(vocabulary.broader) and vocabulary.broader[number] >= 0
        records.append(
            {
                "text": phrase.text,
                "documents": len(phrase.documents),
                "variants": list(phrase.variants),
                "theme": found.themes[found.tops[found.phrase_homes[number]]].id,
                "broader": phrases[vocabulary.broader[number]].text if placed else None,
                "confidence": round(float(vocabulary.confidences[number]), 3) if placed else None,
            }
            | (_over_time(found, phrase.documents, trends.phrases.get(number)) if trends else {})
        )
    return records


def group_records(found: ThemeMap) -> list[Plain]:
    """What sets each group apart."""
    return [
        {
            "column": group.column,
            "value": group.value,
            "documents": len(group.members),
            "themes": [{"id": found.themes[own].id, **vars(test)} for own, test in group.themes.items()],
            "phrases": [{"text": found.phrases.all[own].text, **vars(test)} for own, test in group.phrases.items()],
        }
        for group in found.groups
    ]


def _years(found: ThemeMap, members: Iterable[int]) -> dict[str, int]:
    counts = Counter(year for member in members if (year := found.survey.documents[member].year))
    return {str(year): counts[year] for year in sorted(counts)}


def _over_time(found: ThemeMap, members: Iterable[int], test: Contrast | None) -> Plain:
    trend = test and {
        "direction": DIRECTIONS[test.direction],
        "recent": test.inside,
        "earlier": test.outside,
        "low": test.low,
        "high": test.high,
        "p": test.p,
    }
    return {"years": _years(found, members), "trend": trend}


def as_json(found: ThemeMap) -> bytes:
    """All that is known of the map."""
    result = {
        "format_version": FORMAT_VERSION,
        "themes": theme_records(found),
        "documents": document_records(found),
        "phrases": phrase_records(found),
        "years": _years(found, range(len(found.homes))),
        "recent_since": found.trends and found.trends.since,
        "groups": group_records(found),
        "edits": stored(found.edits)["edits"],
        "model": found.survey.model,
        "warnings": found.warnings,
    }
    return f"{json.dumps(result)}\n".encode()


def table_rows(found: ThemeMap) -> Iterator[list[object]]:
    """The header, then a row a document: the input's own columns, its keyphrases, and its place in the map."""
    records, names = document_records(found), {theme.id: theme.name for theme in found.themes}
    documents = (_with_row(found.survey.documents[own]) for own in found.survey.places.argsort())
    listed = ([PhraseRecord(text=text, score=0, spans=[]) for text in record["phrases"]] for record in records)
    rows = wide_rows(
        (document, ExtractionRecord(id=document.id, keyphrases=own, warnings=[]))
        for document, own in zip(documents, listed, strict=True)
    )
    header = next(rows)
    taken = {str(name).casefold() for name in header}
    ours = ("theme", "theme name", "subtheme", "subtheme name", "fit", "fits badly", "x", "y")
    yield [*header, *(unused(name, taken, "map") for name in ours)]
    for row, own in zip(rows, records, strict=True):
        themes = own["theme"], names[own["theme"]], own["subtheme"] or "", names.get(own["subtheme"], "")
        yield [*row, *themes, own["fit"], "yes" if own["fits_badly"] else "no", own["x"], own["y"]]


def _with_row(document: Document) -> Document:
    """A document that did not keep its whole row still has its title and its short columns."""
    cells = {"title": document.title, **document.columns}
    return document if document.origin else replace(document, origin=Origin(cells))


def summary(found: ThemeMap) -> str:
    """The themes and sub-themes, for a terminal."""
    records = theme_records(found)
    moving = [trend["direction"] if (trend := own.get("trend")) and trend["p"] < 0.05 else "" for own in records]
    rows = [
        [f"{'· ' * own['id'].count('.')}{own['id']}", own["documents"], printable(own["name"]), trend]
        for own, trend in zip(records, moving, strict=True)
    ]
    header = ["Theme", "Documents", "Name", f"Since {found.trends.since}" if found.trends and any(moving) else ""]
    counts = f"Documents: {len(found.homes):,}. Themes: {len(found.tops)}. Fit badly: {found.strays.sum():,}."
    return f"{text_table(header, ([f'{row[0]}:', *row[1:]] for row in rows))}\n{counts}\n"
