import json
import os
import tomllib

import pytest

from kpe_core.storage import files
from kpe_core.storage.cache import CLASSROOM_VARIABLE
from kpe_core.workspace.visitors import HOURS_VARIABLE


@pytest.fixture
def launch(kpe, monkeypatch):
    """launch(flags) -> the settings and the environment that the server would start with."""
    calls = []
    monkeypatch.setattr(os, "execve", lambda program, command, environment: calls.append(environment))

    def run(*flags):
        assert kpe("app", *flags)[0] == 0
        told = json.loads(calls[-1]["KPE_LAUNCH"])
        return told["settings"] | told, calls[-1]

    return run


def test_the_app_is_private_whatever_the_environment_says(launch, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "0.0.0.0")
    settings, environment = launch()
    assert (settings["server.address"], settings["browser.gatherUsageStats"]) == ("127.0.0.1", False)
    assert not environment[CLASSROOM_VARIABLE]


def test_plain_streamlit_run_is_private_too():
    config = tomllib.loads((files.app_folder() / ".streamlit" / "config.toml").read_text())
    assert (config["server"]["address"], config["server"]["maxUploadSize"]) == ("127.0.0.1", 50)
    assert config["browser"]["gatherUsageStats"] is False


def test_a_classroom_listens_for_others_and_hides_tracebacks(launch):
    settings, environment = launch("--classroom")
    assert (settings["server.address"], settings["client.showErrorDetails"]) == ("0.0.0.0", "none")
    assert environment[CLASSROOM_VARIABLE]


def test_a_classroom_is_closed_by_default_with_a_code_that_outlives_a_restart(launch):
    first, second = (launch("--classroom")[0]["join_code"] for _ in range(2))
    assert (len(first), first) == (10, second)
    assert not launch("--classroom", "--no-join-code")[0]["join_code"]


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (["--address", "127.0.0.1"], "--classroom"),
        (["--port", "0"], "65535"),
        (["--classroom", "--join-code", "1234"], "8 to 64"),
        (["--classroom", "--public-url", "lab.example.org"], "https://"),
    ],
)
def test_bad_flags_are_refused_with_the_remedy(kpe, launch, flags, remedy):
    status, _, message = kpe("app", *flags)
    assert status == 1
    assert remedy in message


def test_a_wheel_s_app_is_inside_the_package(tmp_path, monkeypatch):
    (tmp_path / "kpe_core" / "webapp").mkdir(parents=True)
    monkeypatch.setattr(files, "_PACKAGE", tmp_path / "kpe_core")
    assert files.app_folder() == tmp_path / "kpe_core" / "webapp"


def test_a_classroom_keeps_work_for_the_hours_that_its_host_gives(launch, kpe):
    assert launch("--classroom", "--keep-hours", "1.5")[1][HOURS_VARIABLE] == "1.5"
    for flags in (["--keep-hours", "2"], ["--classroom", "--keep-hours", "0"]):
        assert "--keep-hours takes a number above 0" in kpe("app", *flags)[2]


def test_a_class_s_collection_must_be_a_file_and_reaches_the_server_by_its_full_path(
    launch, kpe, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert "There is no file" in kpe("app", "--classroom", "--collection", "papers.csv")[2]
    (tmp_path / "papers.csv").write_text("text\nHeat pumps.\n")
    assert launch("--classroom", "--collection", "papers.csv")[1]["KPE_CLASS_COLLECTION"] == str(
        tmp_path / "papers.csv"
    )
    assert launch("--classroom")[1]["KPE_CLASS_COLLECTION"] == ""
