"""Downloads, in the formats of ``kpe extract``."""

from collections.abc import Callable, Iterable

from kpe_core.extraction.formats import Record, csv_header, csv_rows, formatted
from kpe_core.runtime.tables import csv_bytes
from kpe_core.ui.widgets import download


def offer_downloads(records: Callable[[], Iterable[Record]], *, key: str, several: bool = False) -> None:
    """CSV and JSON buttons, whose files are made on the click. The JSON of `several` documents has one a line."""

    def as_csv() -> bytes:
        return csv_bytes(csv_header(True), (row for record in records() for row in csv_rows(record, True)))

    def as_json() -> bytes:
        return b"".join(formatted(records(), "jsonl"))

    label, suffix = ("JSON Lines", "jsonl") if several else ("JSON", "json")
    download("CSV", as_csv, "keyphrases.csv", key=f"{key}.csv")
    download(label, as_json, f"keyphrases.{suffix}", key=f"{key}.json")
