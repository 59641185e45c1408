"""Exported LaTeX, compiled."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from kpe_core.output.latex import escape_latex
from kpe_core.output.tables import Table, written
from kpe_core.plotting.shipped_tables import shipped_tables
from kpe_core.plotting.study import study_tables
from kpe_core.probing import saved
from kpe_core.probing.methods_text import methods_text
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def overflows(tables, folder, options=""):
    """What LaTeX finds too wide or too tall for an article's page."""
    body = "\\clearpage\n".join(tables)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
    source = f"{preamble}\\begin{{document}}\n{body}\\end{{document}}"
    (folder / "tables.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "tables.tex"]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    return re.findall(r"Overfull.*|Float too large.*", log)


def test_every_shipped_table_fits_the_page(tmp_path):
    tables = [written([table], "latex") for section in shipped_tables().values() for table in section]
    tables += [SweepReport(Run.load(path), "jointgl", "none").latex() for path in list(saved.listed(saved.SHIPPED))[:2]]
    assert overflows(tables, tmp_path) == []


def test_a_study_s_tables_fit_a_page_of_two_columns(tmp_path):
    bert, gpt2 = (Run.load(saved.SHIPPED / f"{name}-inspec.npz") for name in ("4-bert", "9-gpt2"))
    probed = replace(
        bert, header=replace(bert.header, settings=replace(bert.header.settings, scorers=("probe",), heads=False))
    )
    tables = study_tables(SweepReport(probed, "standard", "none"), "f1@10", [SweepReport(gpt2, "standard", "none")])
    assert "Selectivity" in tables
    assert overflows([tables], tmp_path, "twocolumn") == []


def test_long_names_and_many_columns_fit_and_no_cell_is_lost(tmp_path):
    header = ["Method", *(f"Score {number}" for number in range(14))]
    rows = [["WWW_" * 20, *range(1_000, 1_014)], ["a name of many words " * 6, *range(2_000, 2_014)]]
    table = Table("My_file", "Scores", header, rows, {(0, 14)}).written("latex")
    assert overflows([table], tmp_path) == []
    assert all(table.count(str(cell)) == 1 for row in rows for cell in row[1:])
    assert r"\textbf{1013}" in table


def test_a_tall_table_goes_on_overleaf(tmp_path):
    for note in ("", "a note of many words " * 5):
        table = Table("Tall", "", ["Row", "Note"], [[number, note] for number in range(1_000, 1_100)]).written("latex")
        assert overflows([table.replace("\\end{table}", "\\end{table}\\clearpage")], tmp_path) == []
        assert all(table.count(str(number)) == 1 for number in range(1_000, 1_100))


def test_every_greek_letter_and_common_sign_compiles(tmp_path):
    greek = "".join(chr(point) for point in [*range(0x388, 0x3CF), *range(0x1F00, 0x1F70)] if chr(point).isalpha())
    text = f"{greek} ϑϕϖϱϵϐ µm Ω ∆ ± − × ≤ ≥ ≈ ≠ → ∞ CO₂ m² 5° “é” – a\u2060b\u200b\ufeff"
    assert overflows([Table("Signs", "α", ["β"], [[part] for part in text.split()]).written("latex")], tmp_path) == []


def test_the_methods_compile_and_lose_nothing(tmp_path):
    run = Run.load(saved.SHIPPED / "4-bert-inspec.npz")
    methods = methods_text(SweepReport(run, "standard", "standardize"), "f1@10")
    assert "%" not in methods
    overflows([methods], tmp_path)
    overflows([escape_latex(methods.replace("inspec", "my_β_#1.csv"))], tmp_path)


def test_the_check_sees_a_table_that_is_too_wide(tmp_path):
    table = Table("Wide", "", ["a"], [["b"]]).written("latex").replace("{l}", "{p{400pt}}")
    assert overflows([table.replace(r"\linewidth\else", r"\width\else")], tmp_path)
