import random
from dataclasses import replace

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.notices import collecting
from kpe_core.training.request import TrainingRequest
from kpe_core.training.split import Split


def parts(documents):
    split = Split.of({"mine": documents})
    named = split.training | split.validation | {"held out": split.held_out}
    return {document.id: part for part, corpus in named.items() for document in corpus}


def numbered(numbers):
    return [Document(id=str(number), text=f"Text {number}", keyphrases=("text",), language="en") for number in numbers]


def respelt(documents):
    return [replace(document, id=f"{document.id}b", text=f"TEXT  {document.id}.") for document in documents]


def test_no_text_lands_in_two_parts():
    documents = numbered(range(40))
    roles = parts([*documents, *respelt(documents)])
    assert len({(id.rstrip("b"), part) for id, part in roles.items()}) == 40


@pytest.mark.parametrize(("size", "trained"), [(20, 14), (200, 140), (3_000, 2_400)])
def test_every_document_has_a_part(size, trained):
    roles = list(parts(numbered(range(size))).values())
    assert (len(roles), roles.count("training"), roles.count("held out")) == (size, trained, (size - trained) // 2)


def test_the_order_changes_no_part_and_new_documents_change_few():
    before = parts(numbered(range(200)))
    assert parts(numbered(random.Random(0).sample(range(200), 200))) == before
    after = parts(numbered(range(220)))
    assert sum(after[id] != part for id, part in before.items()) <= 6


def test_validation_documents_are_taken_out_of_the_training_corpus():
    training, validation = numbered(range(10)), respelt(numbered(range(8, 12)))
    with collecting() as notices:
        split = Split({"a.csv": training}, {"b.csv": validation}).without_overlap()
    assert (split.training["a.csv"], split.validation["b.csv"]) == (training[:8], validation)
    assert "2 of the 10 documents of a.csv" in notices[0].message
    with pytest.raises(KpeError, match="10 of the 10 documents"):
        Split({"a.csv": training}, {"a.csv": training}).without_overlap()


def test_records_of_one_work_are_merged_across_files_unless_that_is_turned_off(tmp_path):
    def records(numbers, wording):
        return [
            Document(id=str(place), title=f"Reef {number}", text=wording, doi=f"10.1000/{number}", language="en")
            for place, number in enumerate(numbers)
        ]

    def sizes(request):
        return [len(corpus) for corpus in request.split().training.values()]

    data = {"wos.txt": records(range(6), "Warm."), "scopus.csv": records(range(4, 9), "Warmer.")}
    request = TrainingRequest(data=data, validation={"v.csv": records([0], "Hot.")}, output=tmp_path)
    assert sizes(request) == [5, 3]
    assert sizes(replace(request, keep_duplicates=True)) == sizes(replace(request, published=data)) == [6, 5]
