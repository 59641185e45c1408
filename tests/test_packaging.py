"""The wheel works away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_wheel_carries_the_app_and_the_checkpoints_and_extracts(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for file in ("app.py", "pages/5_Train.py", ".streamlit/config.toml"):
        assert (site / "kpe_core" / "webapp" / file).is_file()
    script = "import sys, kpe_core.cli as cli; assert sys.argv[1] in cli.__file__; sys.exit(cli.main(sys.argv[2:]))"
    result = subprocess.run(
        [sys.executable, "-c", script, site, "extract", "-", "--method", "hypermatch-small", "--format", "jsonl"],
        input="Solar panels turn sunlight into power. Cheap solar panels changed the grid.",
        env=os.environ | {"PYTHONPATH": str(site)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "solar panels" in [phrase["text"].lower() for phrase in json.loads(result.stdout)["keyphrases"]]
