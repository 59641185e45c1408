"""The course's notebooks, cell by cell. They use no magics, so no kernel is needed."""

import ast
import json
from pathlib import Path

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def executed(name):
    """The notebook's variables, and what each cell ends on."""
    variables, shown = {}, []
    for cell in json.loads((NOTEBOOKS / f"{name}.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            module = ast.parse("".join(cell["source"]))
            last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
            exec(compile(module, name, "exec"), variables)
            shown.append(last and eval(compile(ast.Expression(last.value), name, "eval"), variables))
    return variables, shown


def test_extract():
    variables, shown = executed("1-extract")
    assert len(shown[1]) == 5 and variables["right"]


def test_probe():
    _, (_, figure, gaps) = executed("2-probe")
    assert figure.data and gaps["layer 6"] > 0


def test_disk():
    _, (figure, _, theme_map) = executed("3-disk")
    assert figure.data and len(theme_map.documents) == 14 and "<iframe" in theme_map._repr_html_()
