import random
from dataclasses import replace

import pytest

from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.training import adaptation, own_models
from kpe_core.training.report import TrainingReport
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.split import Split
from kpe_core.training.trainer import Trainer


def parts(documents):
    split = Split.of(documents)
    return {document.id: part for part, own in vars(split).items() for document in own}


def numbered(numbers):
    return [Document(id=str(number), text=f"Text {number}", keyphrases=("text",)) for number in numbers]


def test_no_text_lands_in_two_parts_of_the_split():
    respelt = [
        replace(document, id=f"{document.id}b", text=f"TEXT  {document.id}.") for document in numbered(range(40))
    ]
    assert sorted(int(id.rstrip("b")) for id in parts([*numbered(range(40)), *respelt])) == list(range(40))


@pytest.mark.parametrize("size", [200, 3000])
def test_a_document_keeps_its_part_when_others_are_added_removed_or_reordered(size):
    before = parts(numbered(range(size)))
    assert list(before.values()).count("training") == pytest.approx(0.7 * size, rel=0.1)
    assert list(before.values()).count("held_out") == pytest.approx(min(300, 0.15 * size), rel=0.3)
    for others in (range(size + 1), range(2 * size), range(size // 2), random.Random(0).sample(range(size), size)):
        after = parts(numbered(others))
        assert [id for id in before.keys() & after.keys() if before[id] != after[id]] == []
    assert Split.of(numbered(others)) == Split.of(numbered(range(size)))


def test_twenty_documents_always_fill_every_part():
    assert {len(set(parts(numbered(range(first, first + 20))).values())) for first in range(0, 2000, 20)} == {3}


def test_an_unfinished_run_keeps_the_name_and_the_split_that_version_0_1_gave_it(monkeypatch, tmp_path):
    def trainer(training, validation, *arguments, **options):
        raise KeyboardInterrupt([document.id for document in validation["validation"]])

    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr("kpe_core.training.trainer.Trainer", trainer)
    (tmp_path / "data" / "unfinished-models" / "4c56f51df15d1a92").mkdir(parents=True)
    with pytest.raises(KeyboardInterrupt) as begun:
        settings = TrainingSettings(epochs=4)
        adaptation.adapt(numbered(range(20)), "hypermatch", settings, name="Mine", corpus="", on_progress=print)
    assert begun.value.args == (["10", "18", "16"],)


def test_a_run_that_is_cut_short_goes_on_with_its_curves_and_ends_with_a_report(
    corpora, settings, tmp_path, monkeypatch
):
    def stop_in_the_second_epoch(history):
        if sum(point.f1 is not None for point in history) == 2 and history[-1].f1 is None:
            raise KeyboardInterrupt

    def run(on_progress):
        documents = corpora[0]["training"]
        return adaptation.adapt(documents, start, longer, name="Mine", corpus="c", on_progress=on_progress)

    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    Trainer(*corpora, replace(settings, epochs=1)).fit(tmp_path / "first")
    start, longer = str(tmp_path / "first"), replace(settings, epochs=2)
    with pytest.raises(KeyboardInterrupt):
        run(stop_in_the_second_epoch)
    assert methods.trained_models() == []
    report = TrainingReport.load(folder := run(lambda history: None))
    assert [point.step for point in report.history] == list(range(report.history[0].steps + 1))
    assert (report.start, report.held_out) == ("first", len(Split.of(corpora[0]["training"]).held_out))
    assert report.gain.mean == pytest.approx(report.after["5"] - report.before["5"], abs=0.02)
    assert TrainingReport.load(own_models.rename(folder, "Renamed")) == report
