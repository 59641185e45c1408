"""The import rules of docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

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
        ("transformers", ("kpe_core/encoders/encoder.py",)),
        ("streamlit", PAGES),
        ("kpe_core.ui", PAGES),
        ("kpe_core.cli", ("kpe_core/cli/", "kpe_core/__main__.py")),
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
