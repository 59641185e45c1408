import pytest

from kpe_core import KpeError
from kpe_core.rankers import methods
from kpe_core.training.own_models import delete, free_name, model_folder, rename


@pytest.fixture
def model(monkeypatch, tmp_path):
    """model(name) -> the folder of a model that exists."""
    monkeypatch.setenv("KPE_HOME", str(tmp_path))

    def make(name):
        (folder := methods.models_dir() / name).mkdir(parents=True)
        (folder / "config.json").write_text("{}")
        return folder

    return make


@pytest.mark.parametrize("name", ["", "../elsewhere", "a/b", ".hidden", "x" * 61])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(KpeError, match="Name the model"):
        model_folder(name)


@pytest.mark.parametrize(
    "name", ["HyperMatch", "hypermatch", "HyperMatch  Small", "hypermatch_small", "TF IDF", "YAKE"]
)
def test_no_model_takes_a_built_in_method_s_name(model, name):
    for attempt in (model_folder, lambda name: rename(model("Mine"), name)):
        with pytest.raises(KpeError, match="comes with Keyphrase Lab"):
            attempt(name)


def test_rename_and_delete_free_a_name_and_overwrite_nothing(model):
    first, second = model("First"), model("Second")
    for attempt in (model_folder, lambda name: rename(second, name)):
        with pytest.raises(KpeError, match="already a model called first"):
            attempt("first")
    renamed = rename(second, "SECOND")
    delete(first)
    assert (methods.trained_models(), model_folder("First")) == ([str(renamed)], first)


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
    model(model_folder(free_name(corpus)).name)
    assert model_folder(free_name(corpus)).name == f"{name} 2"
