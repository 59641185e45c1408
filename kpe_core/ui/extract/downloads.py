"""Downloads, in the formats of ``kpe extract``."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from kpe_core.extraction.formats import Output, formatted
from kpe_core.extraction.record import DocumentResult
from kpe_core.ui.widgets import download

_OTHERS = {
    "Your table with keyphrases (Excel)": (Output("xlsx", wide=True), "documents.xlsx"),
    "Your table with keyphrases (CSV)": (Output("csv", wide=True, bom=True), "documents.csv"),
    "A row a phrase (Excel)": (Output("xlsx"), "keyphrases.xlsx"),
    "RIS, for Zotero or EndNote": (Output("ris"), "keyphrases.ris"),
    "BibTeX": (Output("bibtex"), "keyphrases.bib"),
}


def offer_downloads(results: Sequence[DocumentResult], *, key: str, several: bool = False) -> None:
    """Buttons whose files are made on the click. `several` documents get a line of JSON each, and more formats."""

    def offer(label: str, output: Output, name: str, part: str) -> None:
        def content() -> bytes:
            corrected = any("rejected" in record for _, record in results)
            has_sections = any("sections" in record for _, record in results)
            return b"".join(formatted(results, replace(output, choice=corrected, sections=has_sections)))

        download(label, content, name, key=f"{key}.{part}")

    label, suffix = ("JSON Lines", "jsonl") if several else ("JSON", "json")
    offer("CSV", Output("csv", bom=True), "keyphrases.csv", "csv")
    offer(label, Output("jsonl"), f"keyphrases.{suffix}", "json")
    if several:
        with st.popover("More formats", icon=":material/download:"):
            for label, (output, name) in _OTHERS.items():
                offer(label, output, name, name)
