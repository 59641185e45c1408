"""How well, and how fast, duplicates are found.

    KPE_DATA=... python -m benchmarks.duplicates

Each real record of ``sources/exports`` is written again as another database would write it, along with records that
only look like copies. The files are then read and merged as a user's are. Precision and recall count pairs of records.
"""

import argparse
import csv
import html
import logging
import os
import random
import re
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import MergedCollection, merged_quietly
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.reference import Author, Reference
from kpe_core.documents.sources import load_corpus

_OPTIONS = ReadOptions(labelled=False)


@dataclass(frozen=True)
class Entry:
    """A record that is to be written. Entries with the same `work` are copies of each other."""

    work: str
    title: str
    abstract: str
    authors: tuple[Author, ...]
    year: int | None
    doi: str
    journal: str = ""
    volume: str = ""
    page: str = ""
    type: str = "JOUR"


@dataclass(frozen=True)
class PairScores:
    """Counts of pairs of records: copies, those that were merged, and those of them that were right."""

    records: int
    copies: int
    merged: int
    right: int
    missed_but_listed: int

    @property
    def precision(self) -> float:
        """The percentage of merged pairs that are copies."""
        return 100 * self.right / self.merged

    @property
    def recall(self) -> float:
        """The percentage of copies that were merged."""
        return 100 * self.right / self.copies


def real_records(folder: Path) -> list[Document]:
    """All records of the exports, among which some papers occur in several databases."""
    with (folder / "EXPECTED.tsv").open(encoding="utf-8") as listing:
        files = [
            str(folder / row["file"]) for row in csv.DictReader(listing, delimiter="\t") if row["format"] != "jats"
        ]
    return load_corpus(files, _OPTIONS)


def distinct(documents: Iterable[Document]) -> list[Document]:
    """The first record with each DOI and each title. This does not use the matching that is measured."""
    seen: set[str] = set()
    kept = []
    for document in documents:
        keys = {document.doi.lower(), re.sub("[^a-z]", "", document.title.lower())} - {""}
        if not keys & seen:
            kept.append(document)
        seen |= keys
    return kept


def entry_of(document: Document) -> Entry:
    """A real record's fields."""
    reference = document.reference or Reference()
    page = reference.pages.partition("-")[0]
    fields = (document.title, document.text, reference.authors, document.year, document.doi)
    return Entry(document.id, *fields, reference.journal, reference.volume, page)


def rewritten(entry: Entry, rng: random.Random) -> Entry:
    """The same record in another database. Each difference is drawn on its own, so they often come together."""

    def chance(probability: float) -> bool:
        return rng.random() < probability

    title = rng.choice([entry.title, entry.title.upper(), entry.title.lower(), entry.title.title()])
    words = title.split()
    if chance(0.3):
        place = rng.randrange(len(words))
        words[place] = rng.choice(["<i>{}</i>", "<sub>{}</sub>", "&lt;i&gt;{}&lt;/i&gt;"]).format(words[place])
    title = " ".join(words)
    changes: list[tuple[Callable[[str], str], float]] = [
        (_other_accents, 0.4),
        (lambda text: text.replace("-", rng.choice("–‐ ")).replace("'", "’").replace(": ", " - "), 0.4),
        (lambda text: text.replace(" and ", " &amp; "), 0.2),
        (lambda text: f"{text.rstrip('.')}.", 0.4),
        (lambda text: f"[{text}]", 0.05),
        (lambda text: text.partition(": ")[0], 0.05),
        (lambda text: re.sub(r"(?<=[a-z]{5})[a-z](?=[a-z]{2})", "", text, count=1), 0.03),
    ]
    for change, probability in changes:
        if chance(probability):
            title = change(title)
    abstract = rng.choice(["{}", "{} © 2020 The Publisher. All rights reserved.", "<p>Background: {}</p>"])
    abstract = abstract.format(entry.abstract[:250] if chance(0.1) else entry.abstract) if entry.abstract else ""
    doi = rng.choice([entry.doi, entry.doi.upper(), f"https://doi.org/{entry.doi}"]) if entry.doi else ""
    has_place = chance(0.6)
    return replace(
        entry,
        title=title,
        abstract="" if chance(0.3) else abstract,
        authors=() if chance(0.05) else entry.authors[: rng.choice([1, 3, None])],
        year=entry.year + rng.choice([-1, 1]) if entry.year and chance(0.15) else entry.year,
        doi="" if chance(0.5) else doi,
        journal=rng.choice([entry.journal.upper(), _abbreviated(entry.journal), ""]),
        volume=entry.volume if has_place else "",
        page=entry.page if has_place else "",
    )


def look_alikes(entry: Entry, other: Entry, rng: random.Random) -> list[Entry]:
    """Other works that resemble `entry`, of one kind that is drawn at random. They borrow from an `other` record."""
    title = entry.title.rstrip(".")
    plain = replace(entry, doi="", volume="", page="", abstract=rng.choice(["", entry.abstract]))
    book = replace(plain, doi=f"10.5555/book.{rng.getrandbits(40)}", type="CHAP", abstract="")
    generic = replace(plain, title=rng.choice(["Editorial", "Introduction", "Letter to the editor"]), abstract="")
    opposites = rng.choice([("northern", "southern"), ("males", "females"), ("hypertension", "hypotension")])
    kinds = {
        "parts": [replace(plain, title=f"{title}: Part {number}") for number in rng.choice([("I", "II"), "12"])],
        "erratum": [replace(plain, title=rng.choice(["Erratum: {}", "Correction to: {}"]).format(title))],
        "reply": [replace(plain, title=rng.choice(["Comment on {}", "{}: Reply"]).format(title), abstract="")],
        "chapters": [replace(book, title=f"{topic} of {entry.journal}") for topic in ("A history", "The future")],
        "generic": [replace(generic, volume="900", page=page) for page in (str(rng.randrange(10**6)), "1000000")],
        "namesake": [replace(plain, authors=other.authors, abstract=other.abstract, year=other.year)],
        "update": [replace(plain, year=entry.year + 4)] if entry.year else [],
        "siblings": [replace(plain, title=f"{word} {title}") for word in opposites],
    }
    kind = rng.choice(list(kinds))
    return [replace(alike, work=f"{entry.work} {kind} {number}") for number, alike in enumerate(kinds[kind])]


def _other_accents(text: str) -> str:
    """Without its accents, or with some if it has none."""
    bare = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return bare if bare != text else text.replace("e", "é", 1)


def _abbreviated(journal: str) -> str:
    return " ".join(f"{word[:4]}." for word in journal.split() if word.lower() not in ("of", "the", "and", "&"))


def _initials(author: Author) -> list[str]:
    return [name[0] for name in re.findall(r"\w+", author.given)]


def _write_ris(path: Path, entries: dict[str, Entry]) -> None:
    """Names in capitals with their initials, as in "RUIZ, AM"."""
    with path.open("w", encoding="utf-8") as file:
        for id, entry in entries.items():
            names = [
                f"{author.family.upper()}, {''.join(_initials(author))}" for author in entry.authors if author.family
            ]
            fields = [("TY", entry.type), ("ID", id), *(("AU", name) for name in names), ("TI", entry.title)]
            fields += [("PY", str(entry.year or "")), ("JO", entry.journal), ("VL", entry.volume), ("SP", entry.page)]
            fields += [("DO", entry.doi), ("AB", " ".join(entry.abstract.split()))]
            file.writelines(f"{tag}  - {value}\n" for tag, value in fields if value)
            file.write("ER  - \n\n")


def _write_csv(path: Path, entries: dict[str, Entry], *, given_first: bool) -> None:
    """Names as in "AM Ruiz, B Chen", or as in "Ruiz A.M.; Chen B." and without their accents."""

    def names(authors: Sequence[Author]) -> str:
        people = [author for author in authors if author.family]
        if given_first:
            return ", ".join(f"{''.join(_initials(author))} {author.family}".strip() for author in people)
        listed = "; ".join(f"{author.family} {'.'.join(_initials(author))}." for author in people)
        return listed if listed.isascii() else _other_accents(listed)

    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["ID", "Authors", "Title", "Year", "Source title", "Volume", "Page start", "DOI", "Abstract"])
        for id, entry in entries.items():
            title = html.escape(entry.title, quote=False) if given_first else entry.title
            place = [entry.year, entry.journal, entry.volume, entry.page]
            table.writerow([id, names(entry.authors), title, *place, entry.doi, entry.abstract])


def rewritten_search(originals: Sequence[Document], seed: int) -> tuple[list[Document], dict[str, str]]:
    """The `originals`, a copy of each and look-alikes of half of them, as they are read; and each record's work."""
    rng = random.Random(seed)
    entries = [entry_of(document) for document in originals]
    written = [rewritten(entry, rng) for entry in entries]
    for entry in rng.sample(entries, len(entries) // 2):
        written += look_alikes(entry, rng.choice([other for other in entries if other is not entry]), rng)
    rng.shuffle(written)
    databases = [
        {f"{number}-{place}": written[place] for place in range(number, len(written), 3)} for number in range(3)
    ]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("first.ris", "second.csv", "third.csv")]
        _write_ris(paths[0], databases[0])
        _write_csv(paths[1], databases[1], given_first=False)
        _write_csv(paths[2], databases[2], given_first=True)
        documents = [*originals, *load_corpus([str(path) for path in paths], _OPTIONS)]
    works = {document.id: document.id for document in originals}
    works |= {id: entry.work for database in databases for id, entry in database.items()}
    return documents, works


def pairs_of(groups: Iterable[Iterable[str]]) -> set[frozenset[str]]:
    """Every two ids that are in one group."""
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def true_pairs(works: dict[str, str]) -> set[frozenset[str]]:
    """Every two ids of the same work."""
    groups: dict[str, list[str]] = {}
    for id, work in works.items():
        groups.setdefault(work, []).append(id)
    return pairs_of(groups.values())


def scored(searches: Iterable[tuple[list[Document], dict[str, str]]]) -> PairScores:
    """The sums over several searches, each given by its records and their works."""
    totals: Counter[str] = Counter()
    for documents, works in searches:
        collection = merged_quietly(documents)
        copies, merged = true_pairs(works), _merged_pairs(collection)
        listed = {frozenset(pair.ids) for pair in collection.report.doubtful}
        totals.update(records=len(documents), copies=len(copies), merged=len(merged), right=len(copies & merged))
        totals.update(missed_but_listed=len((copies - merged) & listed))
    return PairScores(**totals)


def _merged_pairs(collection: MergedCollection) -> set[frozenset[str]]:
    return pairs_of(collection.ids_of(id) for id in collection.records)


def without_identifiers(documents: Sequence[Document]) -> tuple[list[Document], dict[str, str]]:
    """The real records that have a DOI, with all identifiers hidden. The DOI then says which are copies."""
    with_doi = [document for document in documents if document.doi]
    hidden = [
        replace(document, doi="", reference=replace(document.reference or Reference(), identifiers={}))
        for document in with_doi
    ]
    return hidden, {document.id: document.doi.lower() for document in with_doi}


def large_search(originals: Sequence[Document], size: int) -> Iterator[Document]:
    """Records made of the real ones' words. A third are copies, half of them without a DOI; 5% are editorials."""
    rng = random.Random(0)
    words = [word for document in originals for word in document.text.split()]
    made: list[Document] = []
    for number in range(size):
        if made and rng.random() < 1 / 3:
            copied = rng.choice(made)
            yield replace(copied, id=str(number), title=copied.title.upper(), doi=rng.choice([copied.doi, ""]))
            continue
        title = "Editorial" if rng.random() < 0.05 else " ".join(rng.choices(words, k=12))
        reference = replace(rng.choice(originals).reference or Reference(), identifiers={})
        abstract, year = " ".join(rng.choices(words, k=200)), rng.randrange(2000, 2025)
        doi = f"10.5555/{number}"
        made.append(Document(id=str(number), title=title, text=abstract, year=year, doi=doi, reference=reference))
        yield made[-1]


def merging_seconds(documents: list[Document]) -> float:
    """CPU time."""
    start = time.process_time()
    merged_quietly(documents)
    return time.process_time() - start


def _print_scores(name: str, scores: PairScores) -> None:
    print(
        f"{name}: precision {scores.precision:.2f}, recall {scores.recall:.2f} ({scores.records:,} records, "
        f"{scores.copies:,} pairs of copies, {scores.merged - scores.right} wrong merges, "
        f"{scores.copies - scores.right} missed, of which {scores.missed_but_listed} are listed as doubtful)"
    )


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=range(100, 110), help="the rules were tuned on 0 to 9")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2_000, 20_000])
    arguments = parser.parse_args()
    logging.getLogger("kpe_core").setLevel(logging.ERROR)
    records = real_records(Path(os.environ["KPE_DATA"], "sources", "exports"))
    originals = distinct(records)
    if arguments.seeds:
        searches = (rewritten_search(originals, seed) for seed in arguments.seeds)
        _print_scores(f"{len(originals)} real records, written again", scored(searches))
        _print_scores("The exports' own overlap, identifiers hidden", scored([without_identifiers(records)]))
    searches_by_size = {size: list(large_search(originals, size)) for size in arguments.sizes}
    rounds = [{size: merging_seconds(documents) for size, documents in searches_by_size.items()} for _ in range(3)]
    seconds = {size: min(times[size] for times in rounds) for size in arguments.sizes}
    for size, best in seconds.items():
        print(
            f"Merging {size:,} records: {best:.2f} s of CPU, {best / seconds[arguments.sizes[0]]:.1f} times the first"
        )


if __name__ == "__main__":
    main()
