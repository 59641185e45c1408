"""The rules of docs/architecture.md that import-linter does not hold, and its example."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kpe_core import Extractor
from kpe_core.rankers import baselines, methods

ROOT = Path(__file__).parent.parent
SOURCES = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("kpe_core/**/*.py")]
PAGES = ("app.py", "pages/", "kpe_core/ui/")


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def importers(module):
    return {
        path.relative_to(ROOT).as_posix()
        for path in SOURCES
        if any(f"{name}.".startswith(f"{module}.") for name in imports(path))
    }


@pytest.mark.parametrize(
    ("module", "allowed"),
    [
        ("transformers", ("kpe_core/encoders/backbone.py", "kpe_core/encoders/plain_attention.py")),
        ("streamlit", PAGES),
    ],
)
def test_a_module_is_imported_only_where_it_belongs(module, allowed):
    found = importers(module)
    assert found
    assert {path for path in found if not path.startswith(allowed)} == set()


def test_nothing_loads_a_pickle():
    assert importers("pickle") | importers("joblib") == set()
    assert [path for path in SOURCES if "torch.load(" in path.read_text().replace("safetensors.torch.load(", "")] == []


def test_no_command_imports_a_heavy_library_to_show_its_help():
    script = """
import contextlib, sys
from kpe_core.cli import _COMMANDS, main
for command in [[], *([name] for name in _COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
print(sorted({"torch", "umap", "transformers"} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines()[-1] == "[]"


def test_the_manual_s_new_method_is_one_file_and_one_record(kpe, tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    code, record = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "text"))
    (tmp_path / "first.py").write_text(code)
    monkeypatch.setattr(baselines, "__path__", [*baselines.__path__, str(tmp_path)])
    monkeypatch.setitem(methods.METHODS, *eval(f"{{{record}}}", vars(methods)).popitem())
    assert [phrase.text for phrase in Extractor("first").extract("The dog saw a cat and a cat.")] == ["dog", "cat"]
    assert "First phrases" in kpe("benchmark", "demo", "--method", "first", "--limit", 2)[1]
