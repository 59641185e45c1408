import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(("arguments", "expected"), [(["--help"], "Poincaré"), (["benchmark"], "γ")])
def test_output_is_utf_8_under_any_locale(arguments, expected):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = subprocess.run([sys.executable, "-m", "kpe_core", *arguments], env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert expected in result.stdout.decode()


def test_ctrl_c_while_a_command_s_modules_load_prints_no_traceback(kpe, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr("kpe_core.cli.import_module", interrupted)
    assert kpe("extract", "a.txt") == (130, "", "")
