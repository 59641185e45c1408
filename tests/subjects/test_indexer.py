"""The three settings, on the real encoder."""

from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from kpe_core.api.indexer import Indexer
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.storage.versions import NewerFormat
from kpe_core.subjects import keywords, learning

SAUROPODS = "A new sauropod from Patagonia. The sauropod's neck vertebrae and femur were dug from Cretaceous rock."
MATCH = (
    "Arsenal beat Chelsea 2-1 on Saturday. The striker scored twice in the second half, and the goalkeeper saved a "
    "late penalty. The coach praised his players, who now lead the league."
)
DOUGH = "Knead the dough for the ciabatta, let it rise overnight, and bake it on a stone."
FORMATS = Path(__file__).parent.parent / "formats"


def terms(assignment):
    return [subject.term for subject in assignment]


def test_a_vocabulary_alone_gives_terms_that_the_text_lacks_and_broader_ones(thesaurus):
    indexer = Indexer(thesaurus)
    sauropods, dinosaurs = indexer.assign(SAUROPODS)
    assert (sauropods.term, sauropods.evidence.kind, sauropods.id) == (
        "Sauropods",
        "words",
        "http://example.org/sauropods",
    )
    assert [SAUROPODS[start:end] for start, end in sauropods.evidence.spans] == ["sauropod", "sauropod"]
    assert (dinosaurs.term, dinosaurs.evidence.kind) == ("Dinosaurs", "narrower")
    football = indexer.assign(MATCH)[0]
    assert (football.term, football.evidence.kind) == ("Football", "passage")
    assert football.evidence.text in MATCH


def test_top_gives_so_many_unless_the_confidence_cuts(thesaurus):
    indexer = Indexer(thesaurus)
    confidences = [subject.confidence for subject in indexer.assign(MATCH, 7)]
    assert len(confidences) == 7 and confidences == sorted(confidences, reverse=True)
    assert len(indexer.assign(MATCH, 100)) == 13
    assert terms(indexer.assign(MATCH, 7, min_confidence=confidences[0])) == ["Football"]


def test_examples_teach_what_no_meaning_could_and_other_terms_stay_possible(learned):
    first_two = {subject.term: subject for subject in learned.assign(DOUGH, 2)}
    assert first_two.keys() == {"Bread", "Shelf QX"}
    assert first_two["Shelf QX"].evidence.kind == "examples"
    assert all("dough" in example.title for example in first_two["Shelf QX"].evidence.examples)
    assert terms(learned.assign(SAUROPODS, 1)) == ["Sauropods"]
    assert (learned.report.examples, learned.report.terms_with_examples) == (12, 4)
    assert learned.report.expected_f1 > 80


def test_without_a_vocabulary_the_labels_are_the_terms(catalogue):
    indexer = Indexer(examples=[(document.text, document.keyphrases) for document in catalogue])
    assert set(terms(indexer.assign(MATCH, 2))) == {"Soccer", "Shelf ZK"}


def test_labels_that_nothing_predicts_get_a_low_expected_f1_even_with_copies(catalogue):
    pairs = [(document.text, [f"Mark {chr(75 + row)}X"]) for row, document in enumerate(catalogue)]
    report = Indexer(examples=pairs + [(text.upper(), labels) for text, labels in pairs]).report
    assert report.examples == 12 and report.expected_f1 < 25


def test_with_neither_it_suggests_a_few_keywords_that_are_not_in_the_text():
    suggestions = Indexer().assign(MATCH)
    assert suggestions.suggested and 1 <= len(suggestions) <= 3
    assert {"football", "soccer"} & {term.lower() for term in terms(suggestions)}
    assert not any(f" {term.lower()} " in MATCH.lower() for term in terms(Indexer().assign(MATCH, 30)))
    assert not Indexer().assign("Thanks, see you tomorrow then.")
    assert keywords.FILE.stat().st_size <= 10_000_000


def test_a_name_that_the_text_lacks_is_suggested_only_on_request():
    report = (
        "Arsenal beat Chelsea 2-1 on Saturday. The striker scored twice in the second half, and the goalkeeper saved a "
        "late penalty. The coach praised his players, who now lead the league."
    )
    assert "National Football League" in terms(Indexer().assign(report, 10))
    assert terms(Indexer().assign(report)) == ["football"]


def test_the_common_keywords_know_which_of_them_occur_in_a_text_and_go_together():
    common = keywords.shipped_keywords()[0]
    present = common.occurring_in(keywords.stems_of("Query expansions"))
    assert {common.terms[term].lower() for term in present} >= {"query", "query expansion"}
    chances = common.chance_beside(present, np.ones(len(present)))
    assert "information retrieval" in {common.terms[term] for term in chances.argsort()[-5:]}


def test_many_texts_keep_their_rows(learned):
    first, empty, last = learned.assign_many([DOUGH, None, MATCH])
    assert (first, last) == (learned.assign(DOUGH), learned.assign(MATCH))
    assert not empty and "empty" in empty.warnings[0]


def test_a_saved_indexer_gives_the_same_subjects(learned, tmp_path):
    learned.save(path := tmp_path / "shelves.indexer")
    reopened = Indexer.load(path)
    assert reopened.report == learned.report
    assert [reopened.assign(text, 13) for text in (DOUGH, SAUROPODS)] == [
        learned.assign(text, 13) for text in (DOUGH, SAUROPODS)
    ]


def test_format_1_opens():
    assert set(terms(Indexer.load(FORMATS / "indexer-1.indexer").assign(DOUGH, 2))) == {"Bread", "Shelf QX"}


def test_a_damaged_newer_or_foreign_file_is_refused_by_name(tmp_path):
    content, path = (FORMATS / "indexer-1.indexer").read_bytes(), tmp_path / "a.indexer"
    newer = safetensors.numpy.save(safetensors.numpy.load(content) | {"indexer_format": np.array([2])})
    changed = content[:-900] + bytes([content[-900] ^ 1]) + content[-899:]
    cases = [(content[:-50], KpeError, "damaged"), (changed, KpeError, "damaged"), (newer, NewerFormat, "newer")]
    for broken, error, message in [*cases, (b"Bread\n", KpeError, "not a saved indexer")]:
        path.write_bytes(broken)
        with pytest.raises(error, match=message):
            Indexer.load(path)


def test_unusable_examples_are_refused_with_the_cause(thesaurus, catalogue, monkeypatch):
    with pytest.raises(KpeError, match="has subjects"):
        Indexer(thesaurus, [Document(text=DOUGH)])
    with pytest.raises(KpeError, match="none of the documents' subjects, such as Cakes"):
        Indexer(thesaurus, [(DOUGH, ["Cakes"])])
    monkeypatch.setattr(learning, "MOST_EXAMPLES", 5)
    with pytest.raises(KpeError, match="the limit is 5"):
        Indexer(thesaurus, catalogue)
