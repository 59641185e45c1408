"""Text, Markdown, HTML, PDF and DOCX; folders and archives; and the limits."""

import gzip
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from PIL import Image

from kpe_core.documents.reading import MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES, Ambiguous, ReadOptions
from kpe_core.documents.sources import load_corpus, read_paths, read_uploads
from kpe_core.errors import KpeError
from kpe_core.text.words import split_words


def read_upload(name, content):
    return read_uploads([(name, content)])


def text_of(name, content):
    [document] = read_upload(name, content.encode() if isinstance(content, str) else content).documents
    return document.text


def pdf(*pages, trailer="", catalog=""):
    """A PDF with the given lines on each page, or with the given content."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        written = " ".join(f"({line}) '" for line in lines)
        content = lines if isinstance(lines, str) else f"BT /F 12 Tf 14 TL 50 750 Td {written} ET"
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    ending = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + ending).encode()


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def zipped(files):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return saved(save)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_text_is_as_given_in_any_encoding(encoding):
    text = "The café’s “menu” lists crème brûlée.\r\nIt costs €5."
    assert text_of("A.TXT", text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("café", "naïve Bayes", "It costs £5.", "It’s good", "© 2019", "5 ± 2 mm")),
        ("A ticket for the museum costs £5 on weekdays, and the water in its pool is kept at 25 °C.", "cp1252"),
        ("The office is on Тверская улица, near Красная площадь.", "cp1251"),
        ("サンゴ礁は海水温の上昇によって白化する。", "cp932"),
        ("珊瑚礁因海水温度升高而白化，鱼类数量随之下降。", "gbk"),
        ("Rafy koralowe blakną, gdy woda w morzu jest zbyt ciepła.", "cp1250"),
    ],
)
def test_a_short_text_in_a_legacy_encoding(text, encoding):
    assert text_of("a.txt", text.encode(encoding)) == text


def test_markdown_is_read_as_it_is_shown():
    source = (
        "---\ntitle: Solar power\ntags: [x]\n---\n# Panels\n\n**Thin** film uses [cadmium](/b) and `C++`,"
        "\nwhich is effi-\ncient. ![alt](c.png)\n\n```\nprint(code)\n```\n\n- one\n- two\n\n|a|b|\n|-|-|\n|c|d|\n"
    )
    assert text_of("a.md", source).split("\n\n") == [
        *("Solar power", "Panels", "Thin film uses cadmium and C++, which is effi-\ncient."),
        *("one", "two", "a", "b", "c", "d"),
    ]


def test_html_gives_the_article_without_the_furniture():
    page = """<!DOCTYPE html><title>Solar power | Site</title><style>p {color: red}</style><header>Site</header>
    <nav><a>Home</a></nav><div>Accept cookies</div><article><header><h1>Solar power</h1></header>
    <p>Photo<b>voltaic</b>  cells &amp; thin
    films<script>track()</script> work.<br>Caf&eacute;<p hidden>secret<ul><li>one<li>two</ul></article><footer>Legal"""
    expected = "Solar power\n\nPhotovoltaic cells & thin films work.\nCafé\n\none\n\ntwo"
    assert text_of("a.HTM", page) == text_of("saved page", page) == expected


def test_html_follows_its_declared_encoding_and_any_depth():
    assert text_of("a.html", '<meta charset="koi8-r"><p>Привет'.encode("koi8-r")) == "Привет"
    assert text_of("a.html", "<div>" * 5_000 + "deep") == "deep"


def test_docx_gives_paragraphs_and_tables_in_order():
    document = docx.Document()
    document.add_heading("Solar power")
    document.add_paragraph("Thin ").add_run("films").bold = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "left", "right"
    document.add_paragraph("The end")
    assert text_of("a.docx", saved(document.save)) == "Solar power\n\nThin films\n\nleft\n\nright\n\nThe end"


def headings_of(name, content):
    [document] = read_upload(name, content.encode() if isinstance(content, str) else content).documents
    return [(heading.level, document.full_text[heading.start : heading.end]) for heading in document.headings]


def test_headings_are_those_that_the_file_marks():
    document = docx.Document()
    document.styles["Heading 2"].style_id = "berschrift2"  # As a German Word calls it.
    for level, heading in ((1, "Solar power"), (2, "Thin films")):
        document.add_heading(heading, level)
        document.add_paragraph("Some prose.")
    expected = [(1, "Solar power"), (2, "Thin films")]
    assert headings_of("a.docx", saved(document.save)) == expected
    assert headings_of("a.md", "# Solar power\nProse.\n\nThin *films*\n---\nMore.") == expected
    page = "<title>Site</title><nav><h2>Menu</h2></nav><h1>Solar power</h1>Prose.<h2>Thin <em>films</em></h2>More."
    assert headings_of("a.html", page) == expected


def test_a_pdf_has_headings_only_where_they_are_clear():
    lines = ["Abstract", "1 Introduction", "7 Sites were seen", "2 Our model", "2.1 Its layers", "Prose.", "3 Results"]
    assert headings_of("a.pdf", pdf(lines)) == [
        *((1, "Abstract"), (1, "1 Introduction"), (1, "2 Our model"), (2, "2.1 Its layers"), (1, "3 Results"))
    ]
    assert headings_of("a.pdf", pdf(["Background", "1 Cup of flour", "2 Eggs"])) == []


def test_a_pdfs_bookmarks_are_its_headings():
    outline = "/Outlines << /First << /Title (Thin films) /Dest [4 0 R /Fit] >> >>"
    assert headings_of("a.pdf", pdf(["Some prose.", "4 Thin films", "More."], catalog=outline)) == [(1, "4 Thin films")]


def test_deep_lists_and_unclosed_tags():
    def outline(depth):
        return "".join(f"{'  ' * level}- reef\n" for level in range(depth)) + "\nThe end"

    assert text_of("a.md", outline(49)).endswith("The end")
    assert text_of("a.html", "<font size=2>a </b>" * 30_000) == " ".join("a" * 30_000)
    for name, content in (("a.md", outline(50)), ("a.html", "<span>a</b>" * 30_000)):
        with pytest.raises(KpeError, match="limit of"):
            text_of(name, content)


def test_a_pdf_loses_its_running_heads_and_its_hyphenation():
    bodies = [
        ["Engineers have long studied how the photo-", "voltaic cells of a modern solar farm can drive a large neural"],
        ["network that was trained on hourly weather data and", "tested in Spain."],
        ["Nothing else was measured in that", "particular year."],
    ]
    content = pdf(*([f"Journal of Energy {number}", *body, str(number)] for number, body in enumerate(bodies, 1)))
    with ThreadPoolExecutor(4) as pool:
        [text] = set(pool.map(text_of, ["a.pdf"] * 8, [content] * 8))
    words = split_words(text)
    assert [words.phrase(*sentence) for sentence in words.sentences] == [
        "Journal of Energy 1",
        "Engineers have long studied how the photovoltaic cells of a modern solar farm can drive a large neural "
        "network that was trained on hourly weather data and tested in Spain.",
        "Nothing else was measured in that particular year.",
    ]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["by row", "by column", "in one object"])
def test_a_pdf_in_columns_is_read_in_order(order, count):
    columns = [[f"{side} column has line {row}" for row in "abcde"] for side in ("left", "next", "last")[:count]]
    title, foot = (
        "A title that runs right across all of the columns that the page has got",
        "So does a note " * 5 + "too",
    )
    cells = [(50 + 180 * x, 700 - 14 * y, line) for x, lines in enumerate(columns) for y, line in enumerate(lines)]
    cells = [(50, 750, title), *sorted(cells, key=lambda cell: -cell[1] * (order != "by column")), (50, 600, foot)]
    shown = [f"1 0 0 1 {x} {y} Tm ({line}) Tj" for x, y, line in cells]
    content = f"BT /F 12 Tf {(' ' if order == 'in one object' else ' ET BT /F 12 Tf ').join(shown)} ET"
    assert text_of("a.pdf", pdf(content)).splitlines() == [title, *(line for lines in columns for line in lines), foot]


def test_scanned_pages_are_named():
    scan = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
    stamped = f"{scan} BT /F 8 Tf 50 20 Td (Supplied by the library for private study) Tj ET"
    cover = ["This copy was supplied by the university library,", "and must not be copied any further."]
    [document] = read_upload("a.pdf", pdf(cover, scan, stamped, cover, scan)).documents
    assert document.warnings[0].startswith("3 of 5 pages could not be read: pages 2-3, 5 are pictures")


@pytest.mark.parametrize(
    "unseen", ["<noscript><p>No.</p></noscript>", "<svg><title>No</title></svg>", "<button><div>No</div></button>"]
)
def test_a_block_inside_what_is_unseen(unseen):
    assert text_of("a.html", f"<div>Reefs {unseen}bleach.</div>") == "Reefs bleach."


def word_file(body, namespace="http://schemas.openxmlformats.org/wordprocessingml/2006/main", part="word/document.xml"):
    links = f'<Relationships><Relationship Type="x/officeDocument" Target="/{part}"/></Relationships>'
    return zipped({"_rels/.rels": links, part: f'<document xmlns="{namespace}"><body>{body}</body></document>'})


def test_other_kinds_of_word_file():
    body = (
        "<p><r><t>Reefs</t></r><del><r><t>No</t></r></del><r><rPr><vertAlign val='superscript'/></rPr><t>12</t></r></p>"
    )
    assert text_of("a.docx", word_file(body, "http://purl.oclc.org/ooxml/wordprocessingml/main")) == "Reefs¹²"
    assert read_upload("a.zip", zipped({"a.docm": word_file(body, part="word/document2.xml")})).documents[0].text


def test_an_office_file_of_empty_tags_is_refused_before_it_is_parsed():
    with pytest.raises(KpeError, match="5,000,000 XML tags"):
        read_upload("a.docx", word_file("<p/>" * 5_000_001))
    for part in ("xl/styles.xml", "xl/worksheets/sheet1.xml"):
        with pytest.raises(KpeError, match="500,000 XML tags"):
            read_upload("a.xlsx", zipped({part: "<row>" + "<c/>" * 1_000_000}))


def test_a_readers_own_failure_costs_no_other_file(monkeypatch):
    monkeypatch.setattr("kpe_core.documents.readers.files.html_text", lambda _: {}["unseen"])
    corpus = read_upload("a.zip", zipped({"a.txt": "First", "b.html": "<p>", "c.txt": "Last"}))
    assert [document.text for document in corpus.documents] == ["First", "Last"]
    assert str(corpus.problems[0]).startswith("b.html: Its reader failed (KeyError")


PASSWORD = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
REFUSED = {
    "scan.pdf": (saved(lambda file: Image.new("L", (50, 50)).save(file, "PDF")), "scanned PDF"),
    "locked.pdf": (pdf(["secret"], trailer=PASSWORD), "encrypted PDF"),
    "cut.pdf": (pdf(["text"])[:60], "damaged PDF"),
    "empty.pdf": (b"", "is empty"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
    "cut.docx": (zipped({"a": "b"}), "damaged DOCX"),
    "old.xls": (b"\xd0\xcf\x11\xe0", "Save it as XLSX"),
    "photo.png": (saved(lambda file: Image.new("L", (50, 50)).save(file, "PNG")), "not a text file"),
    "header.csv": (b"id,text\n", "holds no documents"),
    "nested.zip": (zipped({"a.zip": zipped({"a.txt": "text"})}), "inside an archive"),
    "long.txt": (b"word " * 400_001, "2,000,000 characters"),
    "long.html": (b"<p>" + b"word " * 500_000, "2,000,000 characters"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(KpeError, match=cause):
        read_upload(name, content)


def test_the_longest_document_is_read():
    assert len(text_of("a.txt", "é" * 2_000_000)) == 2_000_000


def test_a_huge_text_is_refused_without_being_read(monkeypatch):
    source = io.BytesIO(b"word " * 4_000_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(source))
    with pytest.raises(KpeError, match="2,000,000"):
        list(read_paths(["-"]))
    assert source.tell() < 5_000_000


def test_the_limits_of_an_upload(monkeypatch):
    with pytest.raises(KpeError, match="50 MB"):
        read_upload("a.csv", bytes(MAX_UPLOAD_BYTES + 1))
    with pytest.raises(KpeError, match="200 MB"):
        read_upload("a.csv.gz", gzip.compress(b"text\n") + gzip.compress(b"row\n" * 2**18) * 201)
    bomb = zipped({"a.txt": bytes(MAX_UNPACKED_BYTES + 1)})
    for name in ("a.zip", "a.docx", "a.xlsx"):
        with pytest.raises(KpeError, match="200 MB"):
            read_upload(name, bomb)
    monkeypatch.setattr("kpe_core.documents.sources.MAX_UPLOAD_ROWS", 3)
    with pytest.raises(KpeError, match="limit of 3 rows"):
        read_upload("a.csv", b"text\na\nb\nc\nd\n")


FOLDER = {
    "docs/a.txt": "Solar power.",
    "docs/B.TXT": "Wind farms.",
    "docs/broken.pdf": "no PDF",
    "keys/a.key": "solar power\r\nWashington, D.C.\r\n",
    "keys/b.KEY": "wind; farms",
    ".git/c.txt": "hidden",
    "docs/~$a.docx": "Word's lock",
    "logo.png": "a picture",
}


def test_a_folder_and_its_archive_pair_texts_with_keys(tmp_path):
    for name, content in FOLDER.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    problems = []
    documents = load_corpus(tmp_path, on_problem=problems.append)
    assert [(d.id, d.text, d.keyphrases) for d in documents] == [
        ("docs/B.TXT", "Wind farms.", ("wind", "farms")),
        ("docs/a.txt", "Solar power.", ("solar power", "Washington, D.C.")),
    ]
    assert problems[0].where == "docs/broken.pdf"
    assert "logo.png" in problems[1].message
    assert read_upload("all.zip", zipped(FOLDER)).documents == documents


def test_an_answer_for_one_file_does_not_spoil_the_others():
    files = {"a.csv": b"who,said\nme,hello\n", "b.csv": b"text\nrow\n", "notes.json": b'{"a": 1, "b": 2}'}
    with pytest.raises(Ambiguous, match=r"a\.csv"):
        read_uploads(files.items())
    corpus = read_uploads(files.items(), ReadOptions(text_column="said"))
    assert [document.text for document in corpus.documents] == ["hello", "row"]
    assert [problem.where for problem in corpus.problems] == ["notes.json"]
    assert [document.text for document in read_upload("folder.zip", zipped(files)).documents] == ["row"]


def test_one_bad_upload_costs_no_other():
    corpus = read_uploads([("a.pdf", b"x"), ("b.txt", b"Text"), ("b.key", b"label"), ("c.csv", b"text\nrow\n")])
    assert [(d.id, d.keyphrases) for d in corpus.documents] == [("b.txt", ("label",)), ("c.csv:1", ())]
    assert [problem.where for problem in corpus.problems] == ["a.pdf"]
