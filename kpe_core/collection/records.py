"""A map as plain records: JSON, a table that joins to the input, and a summary to read."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kpe_core.collection.contrasts import Contrast, is_contact
from kpe_core.collection.edit_files import FORMAT_VERSION
from kpe_core.collection.screening.report import (
    SCREENING_COLUMNS,
    screening_fields,
    screening_records,
    screening_summary,
)
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.documents.document import Document, Origin
from kpe_core.extraction.record import ExtractionRecord, PhraseRecord
from kpe_core.extraction.sheets import unused, wide_rows
from kpe_core.output.tables import printable, text_table

DIRECTIONS = {1: "rising", 0: "no clear change", -1: "falling"}
_ADDED_COLUMNS = ("theme", "theme name", "subtheme", "subtheme name", "fit", "fits badly", "x", "y", "left out")
_LOOSE = 0.5  # A theme of less stability dissolves in most samples.


def theme_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """Themes by their ids, each before its sub-themes."""
    disk, trends = theme_map.layout.tree.disk.tolist(), theme_map.trends
    records = [
        {
            "id": theme.id,
            "name": theme.name,
            "parent": theme_map.themes[theme.parent].id or None,
            "phrases": [theme_map.phrases.all[phrase].text for phrase in theme.phrases],
            "documents": len(theme.typical),
            "stability": _rounded(theme_map.stabilities[number]),
            "name_share": _rounded(theme.name_share),
            "is_remainder": theme.is_remainder,
            "new_documents": int(theme_map.is_new[theme.typical].sum()),
            "typical": [theme_map.collection.documents[member].id for member in theme.typical[:5]],
            "x": disk[number][0],
            "y": disk[number][1],
        }
        | (_over_time(theme_map, theme.typical, trends.themes.get(number)) if trends else {})
        for number, theme in enumerate(theme_map.themes)
        if number
    ]
    return sorted(records, key=lambda record: list(map(int, record["id"].split("."))))


def _rounded(share: float | None) -> float | None:
    return None if share is None else round(share, 2)


def document_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """Documents in the order of the input."""
    records, screening = [], screening_fields(theme_map)
    for number in theme_map.collection.places.argsort().tolist():
        home = theme_map.themes[theme_map.homes[number]]
        x, y = theme_map.layout.documents[number].tolist()
        second, table = theme_map.second_themes[number], theme_map.evidence
        records.append(
            {
                "id": theme_map.collection.documents[number].id,
                "records": theme_map.collection.selection.ids_of(theme_map.collection.documents[number].id),
                "theme": theme_map.themes[home.top].id,
                "subtheme": home.id if home.parent else None,
                "second_theme": theme_map.themes[second].id if second >= 0 else None,
                "cross": table and table.columns[table.column_of[number]],
                "is_new": bool(theme_map.is_new[number]),
                "x": x,
                "y": y,
                "fit": round(float(theme_map.fits[number]), 3),
                "fits_badly": bool(theme_map.strays[number]),
                "phrases": [theme_map.phrases.all[phrase].text for phrase in theme_map.phrases.by_document[number]],
                **screening.get(theme_map.collection.documents[number].id, {}),
            }
        )
    return records


def phrase_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """All phrases, the most often listed first. Only those of the vocabulary can have a broader one."""
    phrases, vocabulary, trends = theme_map.phrases.all, theme_map.vocabulary, theme_map.trends
    records = []
    for number, phrase in enumerate(phrases):
        placed = number < len(vocabulary.broader) and vocabulary.broader[number] >= 0
        records.append(
            {
                "text": phrase.text,
                "documents": len(phrase.documents),
                "listed_by": len(phrase.listed_by),
                "variants": list(phrase.variants),
                "theme": theme_map.themes[theme_map.tops[theme_map.phrase_homes[number]]].id,
                "broader": phrases[vocabulary.broader[number]].text if placed else None,
                "confidence": round(float(vocabulary.confidences[number]), 3) if placed else None,
                "broader_source": vocabulary.sources[number] if placed else None,
            }
            | (_over_time(theme_map, phrase.documents, trends.phrases.get(number)) if trends else {})
        )
    return records


def merge_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """The pairs of phrases that may be synonyms, and how many documents mention either."""
    records = []
    for merge in theme_map.proposed_merges:
        kept, other = theme_map.phrases.all[merge.kept], theme_map.phrases.all[merge.other]
        documents = len({*kept.documents, *other.documents})
        records.append({"phrase": kept.text, "other": other.text, "reason": merge.reason, "documents": documents})
    return records


def evidence_record(theme_map: ThemeMap) -> dict[str, Any] | None:
    """The counts of the themes crossed with a second list, and the pairs that no document has."""
    if not (table := theme_map.evidence):
        return None
    gaps = list(map(list, table.gaps()))
    return {"rows": list(table.rows), "columns": list(table.columns), "counts": table.counts.tolist(), "gaps": gaps}


def group_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """What sets each group apart. An e-mail address or a telephone number is named only if its column was chosen."""
    return [
        {
            "column": group.column,
            "value": group.value,
            "documents": len(group.members),
            "others": group.others,
            "themes": [{"id": theme_map.themes[number].id, **vars(test)} for number, test in group.themes.items()],
            "phrases": [
                {"text": theme_map.phrases.all[number].text, **vars(test)} for number, test in group.phrases.items()
            ],
        }
        for group in theme_map.groups
        if group.column in theme_map.request.columns or not is_contact(group.value)
    ]


def _years(theme_map: ThemeMap, members: Iterable[int]) -> dict[str, int]:
    counts = Counter(year for member in members if (year := theme_map.collection.documents[member].year))
    return {str(year): counts[year] for year in sorted(counts)}


def _over_time(theme_map: ThemeMap, members: Iterable[int], test: Contrast | None) -> dict[str, Any]:
    trend = test and {
        "direction": DIRECTIONS[test.direction],
        "recent": test.inside,
        "earlier": test.outside,
        "low": test.low,
        "high": test.high,
        "p": test.p,
    }
    return {"years": _years(theme_map, members), "trend": trend}


def counts_of(theme_map: ThemeMap) -> dict[str, Any] | None:
    """PRISMA's counts, and how many works are mapped. A published corpus has none."""
    selection = theme_map.collection.selection
    return selection.counts.to_json() | {"mapped": len(selection.documents)} if selection.counts else None


def left_out_records(theme_map: ThemeMap) -> list[dict[str, Any]]:
    """The works that are in no theme, and why."""
    selection = theme_map.collection.selection
    return [{"id": id, "records": selection.ids_of(id), "reason": why} for id, why in selection.left_out.items()]


def warnings_of(theme_map: ThemeMap) -> list[str]:
    """The notices that may change how the map should be read."""
    return [notice.message for notice in theme_map.notices if notice.level == "warning"]


def as_json(theme_map: ThemeMap) -> bytes:
    """All that is known of the map."""
    result = {
        "format_version": FORMAT_VERSION,
        "themes": theme_records(theme_map),
        "documents": document_records(theme_map),
        "phrases": phrase_records(theme_map),
        "years": _years(theme_map, range(len(theme_map.homes))),
        "recent_since": theme_map.trends and theme_map.trends.since,
        "groups": group_records(theme_map),
        "proposed_merges": merge_records(theme_map),
        "evidence": evidence_record(theme_map),
        **theme_map.saved_edits.to_json(),
        **screening_records(theme_map),
        "counts": counts_of(theme_map),
        "left_out": left_out_records(theme_map),
        "model": theme_map.collection.encodings.model,
        "warnings": warnings_of(theme_map),
    }
    return f"{json.dumps(result)}\n".encode()


def table_rows(theme_map: ThemeMap) -> Iterator[list[object]]:
    """The header, then a row for every row of the input: its columns, and its work's keyphrases and place."""
    selection = theme_map.collection.selection
    mapped = {document["id"]: document for document in document_records(theme_map)}
    names = {theme.id: theme.name for theme in theme_map.themes}
    work_of = {record.id: work for work, records in selection.merged.items() for record in records}

    def extraction(id: str) -> ExtractionRecord:
        texts = mapped[work_of[id]]["phrases"] if work_of[id] in mapped else []
        phrases = [PhraseRecord(text=text, score=0, spans=[]) for text in texts]
        record = ExtractionRecord(id=id, keyphrases=phrases, warnings=[])
        if work_of[id] != id:
            record["duplicate_of"] = work_of[id]
        return record

    def place(work: str) -> list[object]:
        if not (document := mapped.get(work)):
            return ["", "", "", "", None, "", None, None]
        theme, subtheme = document["theme"], document["subtheme"]
        fit = document["fit"], "yes" if document["fits_badly"] else "no"
        return [theme, names[theme], subtheme or "", names.get(subtheme, ""), *fit, document["x"], document["y"]]

    more_columns = ["second theme"]
    if theme_map.evidence:
        more_columns.append("second list")
    if theme_map.is_new.any():
        more_columns.append("new")

    def more(work: str) -> list[object]:
        if not (document := mapped.get(work)):
            return [""] * len(more_columns)
        cells = {
            "second theme": document["second_theme"] or "",
            "second list": document["cross"],
            "new": "yes" if document["is_new"] else "no",
        }
        return [cells[name] for name in more_columns]

    rows = wide_rows((_with_row(record), extraction(record.id)) for record in selection.records)
    header = next(rows)
    taken = {str(name).casefold() for name in header}
    screening = screening_fields(theme_map)
    screening_columns = SCREENING_COLUMNS if screening else ()
    yield [*header, *(unused(name, taken, "map") for name in (*_ADDED_COLUMNS, *more_columns, *screening_columns))]
    for row, record in zip(rows, selection.records, strict=True):
        work = work_of[record.id]
        screened = (screening.get(work, {}).get(name) for name in screening_columns)
        yield [*row, *place(work), selection.left_out.get(work, ""), *more(work), *screened]


def _with_row(document: Document) -> Document:
    """A document that did not keep its whole row still has its id, its title and its short columns."""
    cells = {"id": document.id, "title": document.title, **document.columns}
    return document if document.origin else replace(document, origin=Origin(cells, "id"))


def summary(theme_map: ThemeMap) -> str:
    """The themes and sub-themes, for a terminal. A column that would be empty is left out."""
    records = theme_records(theme_map)
    columns: dict[str, list[object]] = {
        "Theme": [f"{'· ' * record['id'].count('.')}{record['id']}:" for record in records],
        "Documents": [record["documents"] for record in records],
        "New": [record["new_documents"] or "" for record in records],
        "Stability": ["" if record["stability"] is None else f"{record['stability']:.2f}" for record in records],
        "Name": [printable(record["name"]) for record in records],
    }
    if theme_map.trends:
        trends = (record["trend"] for record in records)
        directions = [trend["direction"] if trend and trend["p"] < 0.05 else "" for trend in trends]
        columns[f"Since {theme_map.trends.since}"] = list(directions)
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    lines = [
        text_table(list(columns), map(list, zip(*columns.values(), strict=True))),
        f"Documents: {len(theme_map.homes):,}. Themes: {len(theme_map.tops)}. Fit badly: {theme_map.strays.sum():,}.",
    ]
    if any(record["stability"] is not None and record["stability"] < _LOOSE for record in records):
        lines.append(f"A theme whose stability is under {_LOOSE} seldom comes back when a sample is clustered.")
    if table := theme_map.evidence:
        header, *rows = table.table_rows()
        named_rows = ([printable(str(name)), *counts] for name, *counts in rows)
        lines += ["", text_table([printable(str(name)) for name in header], named_rows)]
        lines.append(f"Gaps, where no document has both: {len(table.gaps()):,}.")
    return "\n".join([*lines, screening_summary(theme_map)])
