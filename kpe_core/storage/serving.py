"""What ``kpe app`` and the pages that it serves agree on."""

from pathlib import Path

CLASSROOM_VARIABLE = "KPE_CLASSROOM"
HOURS_VARIABLE = "KPE_CLASSROOM_HOURS"
CLASSROOM_HOURS = 24


def app_folder() -> Path:
    """The folder of ``app.py``: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "webapp" if (package / "webapp").is_dir() else package.parent
