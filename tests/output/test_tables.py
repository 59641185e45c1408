"""A user's text stays text in every export."""

import csv
import io

import pytest
from markdown_it import MarkdownIt

from kpe_core.output.latex import escape_latex
from kpe_core.output.tables import Table, csv_bytes, escape_markdown, markdown_table


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    cells = ["=1+1", " =1", "+cmd", "-2+3", "@SUM(A1)", "\tx", "-1.5", -1.5, "C++", 'café, "null"']
    [header, row] = csv.reader(io.StringIO(csv_bytes(["=a"], [cells]).decode("utf-8-sig")))
    assert header == ["'=a"]
    assert row == ["'=1+1", "' =1", "'+cmd", "'-2+3", "'@SUM(A1)", "'\tx", "-1.5", "-1.5", "C++", 'café, "null"']


def test_no_export_keeps_a_control_of_direction_but_joiners_stay():
    text = "\u202e=a\u202a\u202b\u202c\u202d\u2066\u2067\u2068\u2069b\u200c\u200fc"
    assert csv_bytes(["x"], [[text]]).decode().splitlines()[1] == "'=ab\u200c\u200fc"
    for format in ("text", "markdown", "latex", "csv"):
        assert not set(Table(text, text, [text], [[text]]).written(format)) & set(text[2:11] + text[0]) - {"a"}


def test_latex_special_characters():
    assert escape_latex("R&D 5% $x_1^2$ #{~}\\input\n\nγ") == (
        r"R\&D 5\% \$x\_1\textasciicircum{}2\$ \#\{\textasciitilde{}\}\textbackslash{}input \ensuremath{\gamma}"
    )


def test_a_latex_table():
    lines = Table("A", "5%", ["Name", "F1"], [["C#", 1.234], ["[CLS]", None]], {(0, 1)}).written("latex").splitlines()
    assert {r"\caption{A. 5\%}", r"\begin{tabular}{lr}", r"C\# & \textbf{1.23} \\", r"{[}CLS{]} &  \\"} < set(lines)


@pytest.mark.parametrize("text", ["![a](http://a.example/b)", "<b>*x*</b> `y` &amp; \\", "# a", "- a", "1. a", "12. a"])
def test_markdown_shows_the_text_itself(text):
    opening, inline, _ = MarkdownIt().parse(escape_markdown(text))
    assert (opening.tag, [(child.type, child.content) for child in inline.children]) == ("p", [("text", text)])


def test_a_markdown_table():
    assert markdown_table(["Name", "F1"], [["a|b\n$c", 1.0]], bold={(0, 1)}) == (
        "| Name | F1 |\n| --- | ---: |\n| a\\|b \\$c | **1.00** |\n"
    )
