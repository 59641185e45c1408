import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.training.adaptation import Split, _run_name, model_folder
from kpe_core.training.settings import TrainingSettings


def test_no_text_lands_in_two_parts_of_the_split():
    split = Split.of([Document(id=str(number), text=f"Text {number % 40}") for number in range(120)])
    parts = [{document.text for document in part} for part in (split.training, split.validation, split.held_out)]
    assert [len(part) for part in parts] == [28, 6, 6]
    assert len(set.union(*parts)) == 40


@pytest.mark.parametrize("name", ["", "../elsewhere", "a/b", ".hidden", "x" * 61])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(KpeError, match="Name the model"):
        model_folder(name)


def test_an_existing_model_is_never_overwritten():
    (methods.models_dir() / "taken").mkdir(parents=True)
    with pytest.raises(KpeError, match="already a model called taken"):
        model_folder("taken")


def test_an_unfinished_run_keeps_the_name_that_version_0_1_gave_it():
    split = Split.of([Document(text=f"Text {number}", keyphrases=("text",)) for number in range(20)])
    assert _run_name(split, "hypermatch", TrainingSettings(epochs=4), "Mine") == "4c56f51df15d1a92"
