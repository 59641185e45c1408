"""A corpus as people save it gives the documents of the clean one."""

import codecs
import csv
import gzip
import io
import json
from dataclasses import replace

import openpyxl
import pytest

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Ambiguous, InputChanged, ReadOptions
from kpe_core.documents.sources import load_corpus, read_paths, read_uploads
from kpe_core.errors import KpeError

CLEAN = [
    Document(
        id="1", title="Café", text='The café lists "crème brûlée", at £5; it’s good.', keyphrases=("café", "menu")
    ),
    Document(id="2", title="Graphs", text="Search goes wide.\nOr it goes deep.", keyphrases=("graph search",)),
    Document(id="3", title="NA", text="null", keyphrases=("null", "NA")),
]
HEADER = ["id", "title", "text", "keyphrases"]
RECORDS = [dict(zip(HEADER, [int(d.id), d.title, d.text, list(d.keyphrases)], strict=True)) for d in CLEAN]


def table(header=HEADER, join=";".join):
    return [header, *([int(d.id), d.title, d.text, join(d.keyphrases)] for d in CLEAN)]


def as_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return buffer.getvalue()


def as_xlsx(**sheets):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def read(name, content, **options):
    return read_uploads([(name, content.encode() if isinstance(content, str) else content)], ReadOptions(**options))


SPACED = [["Papers, 2024; the text"], [], table()[0], table()[1], ["", "", "", ""], *table()[2:], []]
SAVED = {
    "clean.csv": as_csv(table()),
    "bom.csv": as_csv(table()).encode("utf-8-sig"),
    "utf16.csv": as_csv(table()).encode("utf-16"),
    "utf16-without-bom.csv": as_csv(table()).encode("utf-16-be"),
    "windows.csv": as_csv(table(), lineterminator="\r\n").encode("cp1252"),
    "semicolons.csv": as_csv(table(), delimiter=";"),
    "hint.csv": "sep=;\n" + as_csv(table(), delimiter=";"),
    "quoted.csv": as_csv(table(), quoting=csv.QUOTE_ALL),
    "title-and-empty-rows.csv": as_csv(SPACED),
    "fenced.csv": f"```csv\n{as_csv(table())}```\n",
    "joined.csv": as_csv([*table()[:2], HEADER, *table()[2:]]),
    "UPPER.CSV": as_csv(table([" ID", "Title ", "ABSTRACT", "Key Words"])),
    "bars.csv": as_csv(table(["id", "title", "body", "keywords"], " | ".join)),
    "commas.csv": as_csv(table(join=", ".join)),
    "python-lists.csv": as_csv(table(join=lambda labels: str(list(labels)))),
    "without-ids.csv": as_csv(row[1:] for row in SPACED),
    "tabs.tsv": as_csv(table(), delimiter="\t"),
    "excel-unicode.txt": as_csv(table(), delimiter="\t").encode("utf-16"),
    "packed.CSV.GZ": gzip.compress(as_csv(table()).encode()),
    "book.xlsx": as_xlsx(notes=[["Made in May"]], papers=SPACED),
    "lines.jsonl": as_lines(RECORDS),
    "lines.json": "\n" + as_lines(RECORDS).replace("\n", "\r\n\r\n"),
    "lines.jsonl.gz": gzip.compress(as_lines(RECORDS).encode("utf-16")),
    "list.json": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "list.jsonl": json.dumps(RECORDS),
    "pretty.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 1, "documents": RECORDS}),
    "wrapped.txt": json.dumps({"version": 1, "documents": RECORDS}),
    "by-id.json": json.dumps({record["id"]: {k: record[k] for k in HEADER[1:]} for record in RECORDS}),
    "pandas.json": json.dumps({key: {n: record[key] for n, record in enumerate(RECORDS)} for key in HEADER}),
    "unnamed": as_lines(RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_corpus_equals_the_clean_one(name, tmp_path):
    content = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    uploaded = read(name, content)
    assert (uploaded.documents, uploaded.problems) == (CLEAN, [])
    (tmp_path / name).write_bytes(content)
    assert load_corpus(tmp_path / name) == CLEAN


def test_one_column_keeps_its_commas_with_or_without_a_header():
    texts = ["Apples, pears and plums grow in the old orchard.", "Ships sail from the harbour, at dawn, to the north."]
    for header in ("Text\n", "review\n", ""):
        assert [d.text for d in read("a.csv", header + "\n".join(texts)).documents] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_a_long_plain_head(encoding):
    content = ("text\n" + "a plain row of the table\n" * 12_000 + "the café’s menu\n").encode(encoding)
    assert read("a.csv", content).documents[-1].text == "the café’s menu"


def test_other_columns_are_kept_and_repeated_ids_told_apart():
    documents = read("a.csv", "id,text,topic\n7,one,x\n7,two,y\n7#2,three,z\n").documents
    assert [(d.id, d.columns) for d in documents] == [
        ("7", {"topic": "x"}),
        ("7#2", {"topic": "y"}),
        ("7#2#2", {"topic": "z"}),
    ]


def test_kp20k_as_published():
    line = {"abstract": "We rank.", "keyword": "ranking;2,4-D;nets, deep", "title": "Ranks"}
    assert read("kp20k_testing.json", as_lines([line, line])).documents[1] == Document(
        id="2", title="Ranks", text="We rank.", keyphrases=("ranking", "2,4-D", "nets, deep")
    )


def test_openkp_as_published():
    line = {"url": "http://a.example/", "text": "Java Project", "VDOM": "[]" * 900, "KeyPhrases": [["Java", "Project"]]}
    [document] = read("OpenKPDev.jsonl", as_lines([line])).documents
    assert document == Document(id="http://a.example/", text="Java Project", keyphrases=("Java Project",))
    assert document.columns == {}


def test_pretagged_documents_keep_their_tags():
    line = {"document_id": "9", "tokens": [["Big", "data"]], "tokens_pos": [["JJ", "NNS"]], "keyphrases": ["big data"]}
    corpus = read("test.json", as_lines([line, line | {"tokens_pos": [["JJ"]]}]))
    assert corpus.documents == [Document.from_tagged("9", ((("Big", "JJ"), ("data", "NNS")),), ("big data",))]
    assert [problem.where for problem in corpus.problems] == ["test.json, line 2"]


@pytest.mark.parametrize(
    ("name", "bad", "place", "cause"),
    [
        ("a.csv", '2,"never closed,x', "row 3", "quote is not closed"),
        ("a.csv", "2,one, two,x", "row 3", "4 cells"),
        ("a.csv", "2,,x", "row 3", "no text"),
        pytest.param("a.csv", f"2,{'x' * 2_000_001},x", "row 3", "2,000,000", id="too long"),
        ("a.jsonl", '{"id": 2, "text": "cut', "line 2", "not valid JSON"),
        ("a.jsonl", '{"id": 2, "text": 5}', "line 2", "not a string"),
        ("a.jsonl", '{"id": 2}', "line 2", "no text"),
        ("a.jsonl", "[1, 2]", "line 2", "not a JSON object"),
        pytest.param("a.jsonl", "[" * 100_000, "line 2", "nests too deeply", id="nested"),
    ],
)
def test_a_bad_row_is_named_and_costs_no_other(name, bad, place, cause):
    if name == "a.csv":
        content = f'id,text,keywords\n1,first,x\n{bad}\n3,third,x\n4,"fourth, quoted",x\n'
    else:
        good = as_lines([{"id": 3, "text": "third"}, {"id": 4, "text": "fourth, quoted"}])
        content = f'{{"id": 1, "text": "first"}}\n{bad}\n{good}'
    corpus = read(name, content)
    assert [(d.id, d.text) for d in corpus.documents] == [("1", "first"), ("3", "third"), ("4", "fourth, quoted")]
    [problem] = corpus.problems
    assert problem.where == f"{name}, {place}"
    assert cause in problem.message


def test_quotes_are_the_texts_own_in_a_tsv():
    documents = read("a.tsv", 'id\ttext\n1\t"Hello," she said\n2\t"open\n3\ta 5" disk\n').documents
    assert [d.text for d in documents] == ['"Hello," she said', '"open', 'a 5" disk']


@pytest.mark.parametrize(
    ("name", "content", "flag", "choices", "answer", "expected"),
    [
        ("a.csv", "abstract,body\nshort,long\n", "`text_column=`", {"abstract", "body"}, "body", ("long", ())),
        ("a.csv", "text,text\nshort,long\n", "`text_column=`", {"text", "text'"}, "text'", ("long", ())),
        ("a.csv", "who,said\nme,a few words\n", "`text_column=`", {"who", "said"}, "SAID", ("a few words", ())),
        (
            "a.csv",
            "text,keywords,keyphrases\nt,a,b\n",
            "`keyphrase_column=`",
            {"keywords", "keyphrases"},
            "keywords",
            ("t", ("a",)),
        ),
        ("a.csv", "text,keywords\nt,a;b|c\n", "`separator=`", {";", "|", ";|"}, "|", ("t", ("a;b", "c"))),
        ("a.csv", 'text,keywords\nt,"a, b"\nu,c;d\n', "`separator=`", {";", ",", ";,"}, ";,", ("t", ("a", "b"))),
        pytest.param(
            "a.xlsx",
            as_xlsx(x=[["text"], ["t"]], y=[["text"], ["u"]]),
            "`sheet=`",
            {"x", "y"},
            "y",
            ("u", ()),
            id="sheet",
        ),
    ],
)
def test_ambiguity_is_asked_about(name, content, flag, choices, answer, expected):
    with pytest.raises(Ambiguous, match=flag) as asked:
        read(name, content)
    assert set(asked.value.choices) == choices
    first = read(name, content, **{asked.value.option: answer}).documents[0]
    assert (first.text, first.keyphrases) == expected


def test_labels_that_are_not_needed_are_not_asked_about():
    assert read("a.csv", "text,keywords,keyphrases\nt,a;b|c,d\n", labelled=False).documents[0].keyphrases == ()


def test_a_column_that_is_not_there_is_refused():
    with pytest.raises(Ambiguous, match="no column 'prose'"):
        read("a.csv", as_csv(table()), text_column="prose")


def test_a_comma_stays_in_a_label_where_the_column_uses_semicolons():
    documents = read("a.csv", "text,keywords\n" + "t,a;b\n" * 9 + 't,"Washington, D.C."\n').documents
    assert documents[-1].keyphrases == ("Washington, D.C.",)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl.gz"])
def test_a_long_corpus_streams_and_one_that_breaks_off_is_not_scored(name, tmp_path):
    records = [{"text": f"text {number} {number**9}"} for number in range(30_000)]
    content = json.dumps(records).encode() if name == "a.json" else gzip.compress(as_lines(records).encode())
    (tmp_path / name).write_bytes(content[:-40])
    *documents, problem = read_paths([tmp_path / name])
    assert len(documents) > 25_000
    assert documents == [replace(Document(**r), id=str(n)) for n, r in enumerate(records[: len(documents)], 1)]
    assert problem.fatal
    with pytest.raises(KpeError, match=r"not valid JSON|cut short"):
        load_corpus(tmp_path / name)


REEFS, DUST = "Marine heat waves bleach coral reefs.", "Solar panels lose power as dust builds up."


@pytest.mark.parametrize(
    ("content", "column", "first"),
    [
        (f"Great battery life\n{REEFS}\n{DUST}\n", None, "Great battery life"),
        (f"Too slow\nArticle\n{DUST}\n", None, "Too slow"),
        (f"Customer comments\n{REEFS}\n{DUST}\n{DUST}\n", None, REEFS),
        (f"What did you like about the course this year?\n{REEFS}\n{DUST}\n{DUST}\n", None, REEFS),
        ("a1,Coral reefs\na2,Solar panels\na3,Sleep\n", "column 2", "Coral reefs"),
        (f"7,Article,Reefs\n8,Letter,{REEFS}\n9,Review,{DUST}\n", "column 3", "Reefs"),
        (f"Ref,Type,Notes\nr1,Review,{REEFS}\nr2,Article,Dust\nr3,Letter,{DUST}\n", "Notes", REEFS),
    ],
)
def test_a_row_of_data_is_never_taken_for_the_header(content, column, first):
    if column:
        with pytest.raises(Ambiguous) as asked:
            read("a.csv", content)
        assert asked.value.choices[0] == column
    documents = read("a.csv", content, text_column=column).documents
    assert (len(documents), documents[0].text) == (3, first)


@pytest.mark.parametrize("first", ["Excellent", "No comment", "Great feedback", "Bemerkung"])
def test_a_first_row_that_may_be_data_is_asked_about(first):
    content = f"{first}\n{REEFS}\n{DUST}\n"
    with pytest.raises(Ambiguous, match="first row") as asked:
        read("a.csv", content)
    as_data, as_header = (read("a.csv", content, text_column=choice).documents for choice in asked.value.choices)
    assert [document.text for document in as_data] == [first, REEFS, DUST]
    assert [document.text for document in as_header] == [REEFS, DUST]


@pytest.mark.parametrize(
    "name", ["Submission ID", "No.", "#", "ticket_id", "ResponseId", "Record Number", "Ref", "Key"]
)
def test_an_id_column_by_another_name(name):
    corpus = read("a.csv", f"Group ID,{name},Title,Abstract\n1,104,A,x\n1,87,B,y\n1,230,C,z\n")
    assert [document.id for document in corpus.documents] == ["104", "87", "230"]
    assert f"id from {name!r}" in corpus.notes[0].message


def test_columns_can_be_chosen_and_numbering_is_never_silent():
    content = "Paper,Name,When,Title,text\n104,Reefs,May 2019,Dr,x\n,Dust,,Ms,y\n104,Nap,2021,Mr,z\n"
    assert "numbered from 1" in read("a.csv", content).notes[0].message
    corpus = read("a.csv", content, id_column="paper", title_column="Name", year_column="When")
    found = [(document.id, document.title, document.year) for document in corpus.documents]
    assert found == [("104", "Reefs", 2019), ("2", "Dust", None), ("104#2", "Nap", 2021)]
    assert [("row 3" in str(note), "104#2" in str(note)) for note in corpus.notes[1:]] == [(True, False), (False, True)]
    assert read("a.csv", content, title_column="").documents[0].title == ""
    with pytest.raises(Ambiguous, match=r"no column 'nr'.*`id_column=`"):
        read("a.csv", content, id_column="nr")


@pytest.mark.parametrize(
    "corpus",
    [
        {"id": ["a", "b"], "text": [REEFS, DUST]},
        {"text": [REEFS, DUST], "keywords": [["reefs"], ["dust"]]},
        {"documents": [REEFS, DUST]},
        {"name": "Mine", "texts": [REEFS, DUST]},
        {"description": "Mine", "keywords": ["sea"], "studies": [{"text": REEFS}, {"text": DUST}]},
        {"train": [{"text": REEFS}], "test": [{"text": DUST}]},
        {"header": {"status": 0}, "response": {"found": 2, "docs": [{"abstract": REEFS}, {"abstract": DUST}]}},
        {"columns": ["id", "text"], "index": [0, 1], "data": [["a", REEFS], ["b", DUST]]},
    ],
)
def test_a_corpus_in_an_object(corpus):
    assert [document.text for document in read("a.json", json.dumps(corpus)).documents] == [REEFS, DUST]


def test_a_document_with_lists_stays_one():
    record = {"text": [REEFS, DUST], "keywords": ["reefs", "dust"]}
    corpus = read("a.json", json.dumps(record))
    assert [document.text for document in corpus.documents] == [f"{REEFS}\n\n{DUST}"]
    assert "one document's parts" in corpus.notes[1].message
    assert read("a.json", json.dumps({"text": REEFS, "entities": [{"text": "reefs"}]})).documents[0].text == REEFS


def test_a_file_that_mixes_encodings_is_reported_and_can_be_read_as_utf8():
    content = ("text\n" + "a naïve row of the table\n" * 12).encode() + "café\n".encode("cp1252")
    assert "It is not in UTF-8" in read("a.csv", content).notes[0].message
    first, *_, last = read("a.csv", codecs.BOM_UTF8 + content, encoding="UTF8").documents
    assert (first.text, first.warnings) == ("a naïve row of the table", ())
    assert "could not be decoded" in last.warnings[0]
    with pytest.raises(KpeError, match="no encoding 'hex'"):
        read("a.csv", content, encoding="hex")


@pytest.mark.parametrize("boundary", [2**18, 2**22 - 1, 2**22])
def test_the_first_accent_may_straddle_a_block(boundary):
    content = ("text\n" + ("plain " * 999 + "\n") * 700)[: boundary - 1] + "é’s\n"
    assert read("a.csv", content).documents[-1].text.endswith("é’s")


@pytest.mark.parametrize(("encoding", "name"), [("mac-roman", "MacRoman"), ("cp850", "cp850")])
def test_excels_older_encodings_are_read_and_reported(encoding, name):
    text = "The café serves crème brûlée and piña colada to the tourists in Zürich."
    corpus = read("a.csv", f"id,abstract\n1,{text}\n".encode(encoding))
    assert corpus.documents[0].text == text
    assert f"read as {name}" in corpus.notes[0].message


@pytest.mark.parametrize("in_a_folder", [False, True])
@pytest.mark.parametrize("in_place", [False, True])
def test_a_file_that_is_saved_again_fails_the_run(tmp_path, in_place, in_a_folder):
    path = tmp_path / "a.csv"
    path.write_text("text\n" + "a row\n" * 300)
    items = read_paths([tmp_path if in_a_folder else path])
    next(items)
    saved = path if in_place else tmp_path / "new"
    saved.write_text("text\n" + "another row\n" * 300)
    saved.replace(path)
    with pytest.raises(InputChanged, match="saved again"):
        list(items)
