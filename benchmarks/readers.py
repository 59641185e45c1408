"""Memory and CPU time of the readers: on long exports, and on the largest file below each limit and one above it.

Run as ``python -m benchmarks.readers [streams|limits] [NAME ...]``. Each file is read by a process of its own, whose
address space is capped at 2 GB.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers.exports.rows import MAX_RECORD_CHARACTERS
from kpe_core.documents.readers.office import MAX_TAGS
from kpe_core.documents.reading import MAX_ROW_CHARACTERS
from kpe_core.output.tables import markdown_table

SENTENCE = "Marine heat waves bleach coral reefs and reef fish decline. "
READ = """
import logging, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
logging.disable()
from kpe_core.documents.reading import Problem
from kpe_core.documents.sources import read_paths
from kpe_core.errors import KpeError
try:
    problems, count = [], 0
    for item in read_paths(sys.argv[1:]):
        count += not isinstance(item, Problem)
        problems += [item.message] if isinstance(item, Problem) else []
    outcome = problems[0] if problems else f"{count:,} read"
except KpeError as error:
    outcome = str(error).split(": ", 1)[-1]
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(int(peak) // 1024, round(time.process_time(), 1), outcome.split(". ")[0])
"""
# The opening, a record and the ending. N is the record's number, and TEXT its abstract.
EXPORTS = {
    "a.ris": ("", "TY  - JOUR\nTI  - The reefs of the sea, part N\nAB  - TEXT\nDO  - 10.5555/N\nER  - \n", ""),
    "a.bib": ("", "@article{kN,\ntitle={The reefs of the sea, part N},\nabstract={TEXT},\ndoi={10.5555/N}}\n", ""),
    "a.nbib": ("", "PMID- N\nTI  - The reefs of the sea, part N\nAB  - TEXT\nLID - 10.5555/N [doi]\n\n", ""),
    "wos.txt": ("", "PT J\nTI The reefs of the sea, part N\nAB TEXT\nDI 10.5555/N\nUT WOS:N\nER\n", "EF\n"),
    "a.csv": ("Title,DOI,Abstract\n", '"The reefs of the sea, part N",10.5555/N,TEXT\n', ""),
    "a.json": ("[", '{"id": "N", "type": "article-journal", "DOI": "10.5555/N", "abstract": "TEXT"},\n', "]"),
    "refworks.txt": ("", "RT Journal Article\nSR 1\nT1 The reefs of the sea, part N\nAB TEXT\nDO 10.5555/N\n\n", ""),
    "atom.xml": ("<feed>", "<entry><id>N</id><title>Reefs</title><summary>TEXT</summary></entry>\n", "</feed>"),
    "a.xml": (
        "<PubmedArticleSet>",
        "<PubmedArticle><MedlineCitation><PMID>N</PMID><ArticleTitle>The reefs of the sea, part N</ArticleTitle>"
        "<Abstract><AbstractText>TEXT</AbstractText></Abstract></MedlineCitation></PubmedArticle>\n",
        "</PubmedArticleSet>",
    ),
}
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def export(name: str, count: int, text: str = 20 * SENTENCE) -> Iterable[str]:
    """An export of `count` records."""
    opening, record, ending = EXPORTS[name]
    return chain(
        [opening], (record.replace("N", str(number)).replace("TEXT", text) for number in range(count)), [ending]
    )


def filled(piece: str, size: float) -> str:
    """About `size` characters."""
    return piece * int(size / len(piece))


def pdf(characters: float) -> str:
    """Pages of 50 lines. The reader repairs the missing table of offsets."""
    content = "BT /F 10 Tf 12 TL 50 750 Td " + f"({SENTENCE.strip()}) ' " * 50 + "ET"
    count = int(characters / 50 / (len(SENTENCE) + 1))
    page = "<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents 4 0 R >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{' '.join(f'{5 + n} 0 R' for n in range(count))}] /Count {count} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        *[page] * count,
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF"


def docx(body: str) -> dict[str, str]:
    """The members of a Word file."""
    links = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'
    return {"_rels/.rels": links, "word/document.xml": f'<document xmlns="{WORD}"><body>{body}</body></document>'}


def xlsx(rows: int) -> dict[str, str]:
    """The members of a workbook of one column."""
    import openpyxl

    with tempfile.TemporaryFile() as file:
        openpyxl.Workbook().save(file)
        with zipfile.ZipFile(file) as archive:
            members = {name: archive.read(name).decode() for name in archive.namelist()}
    cells = '<row><c t="inlineStr"><is><t>text</t></is></c></row>'
    cells += cells.replace("text", "Reefs bleach") * (rows - 1)
    sheet = "xl/worksheets/sheet1.xml"
    return members | {sheet: members[sheet].replace("<sheetData>", f"<sheetData>{cells}")}


def padded(name: str, after: str, piece: str) -> Callable[[float], str]:
    """An export of one record, filled up to a share of the limit with fields that are not read."""
    return lambda share: "".join(export(name, 1)).replace(after, after + filled(piece, share * MAX_RECORD_CHARACTERS))


# What makes a file of some share of its limit.
LIMITS: dict[str, Callable[[float], str | dict[str, str]]] = {
    "a.txt": lambda share: filled(SENTENCE, share * MAX_CHARACTERS),
    "a.md": lambda share: filled(f"- *{SENTENCE.strip()}*\n", share * MAX_CHARACTERS),
    "a.html": lambda share: filled(f"<p>{SENTENCE}</p>", share * MAX_CHARACTERS * 67 / 61),
    "a.pdf": lambda share: pdf(share * MAX_CHARACTERS),
    "text.docx": lambda share: docx(f"<p><r><t>{SENTENCE}</t></r></p>" * int(share * MAX_CHARACTERS / 62)),
    "empty.docx": lambda share: docx("<p><r><t>Reefs</t></r></p>" + "<p/>" * int(share * MAX_TAGS)),
    "a.xlsx": lambda share: xlsx(int(share * 2**20)),
    "a.csv": lambda share: f"text,other\nReefs,{filled('word ', share * MAX_ROW_CHARACTERS)}\n",
    "commas.csv": lambda share: f"text,other\nReefs,a\n{filled('a,', share * MAX_ROW_CHARACTERS)}\n",
    "a.jsonl": lambda share: f'{{"text": "Reefs", "other": [{filled("{},", share * MAX_ROW_CHARACTERS)}0]}}\n',
    "a.json": lambda share: json.dumps({"documents": [{"text": SENTENCE}] * int(share * MAX_ROW_CHARACTERS / 74)}),
    "a.ris": padded("a.ris", "JOUR\n", "AU  - Lee, A.\n"),
    "a.bib": padded("a.bib", "{k0,\n", "note={a},\n"),
    "a.nbib": padded("a.nbib", "PMID- 0\n", "AU  - Lee A\n"),
    "wos.txt": padded("wos.txt", "PT J\n", "CR Lee A, 2020\n"),
    "a.xml": padded("a.xml", "</PMID>", "<a/>"),
}


def measured(name: str, content: Iterable[str] | dict[str, str]) -> tuple[int, str, str]:
    """The peak in MB, the CPU seconds and the outcome of reading a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            with path.open("w", encoding="utf-8") as file:
                file.writelines([content] if isinstance(content, str) else content)
        printed = subprocess.run([sys.executable, "-c", READ, path], capture_output=True, text=True, check=True).stdout
    peak, seconds, outcome = printed.strip().split(" ", 2)
    return int(peak), seconds, outcome


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["streams", "limits"])
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    rows: list[list[object]] = []
    if arguments.table == "streams":
        for name in arguments.names or EXPORTS:
            few, many = (measured(name, export(name, count)) for count in (5_000, 50_000))
            rows.append([name, few[0], many[0], many[0] / few[0], *many[1:]])
        print(markdown_table(["File", "MB for 5,000", "MB for 50,000", "Ratio", "CPU s", "Outcome"], rows))
    else:
        for name in arguments.names or LIMITS:
            rows.append([name, *(cell for share in (0.99, 1.02) for cell in measured(name, LIMITS[name](share)))])
        print(markdown_table(["File", "Below: MB", "CPU s", "Outcome", "Above: MB", "CPU s", "Outcome"], rows))


if __name__ == "__main__":
    main()
