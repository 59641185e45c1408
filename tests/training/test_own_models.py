import shutil
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.model_entries import ModelEntry, entry_file, models_dir
from kpe_core.training.own_models import checked_name, delete, deleted_models, free_name, new_folder, rename, restore


@pytest.fixture
def model(monkeypatch, tmp_path):
    """model(name) -> the folder of a model that exists."""
    monkeypatch.setenv("KPE_HOME", str(tmp_path))

    def make(name):
        (folder := new_folder(name)).mkdir()
        (folder / "config.json").write_text("{}")
        return folder

    return make


@pytest.mark.parametrize("name", ["", "../elsewhere", "a/b", ".hidden", "x" * 61])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(KpeError, match="Name the model"):
        checked_name(name)


@pytest.mark.parametrize(
    "name", ["HyperMatch", "hypermatch", "HyperMatch  Small", "hypermatch_small", "TF IDF", "YAKE"]
)
def test_no_model_takes_a_built_in_method_s_name(model, name):
    for attempt in (checked_name, lambda name: rename(model("Mine"), name)):
        with pytest.raises(KpeError, match="comes with Keyphrase Lab"):
            attempt(name)


def test_a_renamed_model_stays_where_stored_results_refer_to_it(model):
    model("First")
    (released := models_dir() / "Second").mkdir()
    (released / "config.json").write_text("{}")
    before = methods.fingerprint(str(released))
    with pytest.raises(KpeError, match="already a model called first"):
        rename(released, "first")
    assert methods.label(str(released)) == "Second"
    rename(released, "Kitchen")
    assert (methods.find(str(released)).label, methods.fingerprint(str(released))) == ("Kitchen", before)
    assert model("Second") != released


def test_a_deletion_can_be_undone_for_a_time_and_its_name_goes_to_another_id(model, monkeypatch):
    first = model("Mine")
    delete(first)
    second = model(checked_name("Mine"))
    with pytest.raises(KpeError, match=r"^The model Mine was deleted"):
        methods.find(str(first))
    assert (methods.trained_models(), list(deleted_models())) == ([str(second)], [first])
    restore(first)
    assert list(map(methods.label, methods.trained_models())) == ["Mine", "Mine 2"]
    delete(first)
    monkeypatch.setattr("kpe_core.training.own_models.DAYS_KEPT", 0)
    assert (deleted_models(), first.exists(), second.exists()) == ({}, False, True)


def test_an_entry_of_format_1_opens(model):
    folder = model("Mine")
    shutil.copy(Path(__file__).parents[1] / "formats" / "model-entry-1.json", entry_file(folder))
    assert ModelEntry.of(folder) == ModelEntry("Kitchen and sky")


@pytest.mark.parametrize(
    ("corpus", "name"),
    [
        ("papers (1).csv", "My papers 1 model"),
        ("R&D, 2024.xlsx", "My R D 2024 model"),
        ("the\u0300ses.csv", "My thèses model"),
        ("🐠.csv", "My model"),
        ("x" * 200, f"My {'x' * 40} model"),
    ],
)
def test_the_offered_name_is_always_taken(model, corpus, name):
    model(checked_name(free_name(corpus)))
    assert checked_name(free_name(corpus)) == f"{name} 2"
