import os
import subprocess
import sys

import pytest

from kpe_core import KpeError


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


def test_a_remedy_names_a_flag_that_can_be_pasted(kpe, monkeypatch):
    def refuse(arguments):
        raise KpeError('Give `text_column="whole article"`, `keep_all=True` or `seeds=`.')

    monkeypatch.setattr("kpe_core.cli.cache.run", refuse)
    assert kpe("cache")[2] == "kpe: Give --text-column 'whole article', --keep-all or --seed-phrase.\n"
