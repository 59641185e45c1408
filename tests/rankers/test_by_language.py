"""The default method gives each text to the model for its language, and a named one always runs."""

import json

import numpy as np
import pytest

from kpe_core import Extractor, KpeError
from kpe_core.encoders import hub
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.rankers.by_language import ByLanguage
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.listing import with_listing_rules
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose
from kpe_core.text.languages import language
from kpe_core.text.spans import spans
from kpe_core.text.words import split_words
from kpe_core.ui.examples import example_text

PORTUGUESE = (
    "A merenda escolar e a agricultura familiar. Este estudo analisa como as escolas públicas compram alimentos da "
    "agricultura familiar, e o efeito dessas compras na segurança alimentar das crianças."
)
THAI = "การเปลี่ยนแปลงสภาพภูมิอากาศทำให้ปะการังฟอกขาว นักวิจัยศึกษาปะการังในทะเลอันดามันและอุณหภูมิของน้ำทะเล"


@pytest.mark.parametrize(
    ("text", "code", "subject"),
    [
        (example_text("French"), "fr", "autoconsommation"),
        (example_text("Chinese"), "zh", "热岛效应"),
        (example_text("Arabic"), "ar", "الطاقة الشمسية"),
        (PORTUGUESE, "pt", "agricultura familiar"),
        (THAI, "th", "ปะการัง"),
    ],
    ids=["fr", "zh", "ar", "pt", "th"],
)
def test_the_default_lists_the_subject_in_any_language(text, code, subject):
    found = Extractor().extract(text, 5)
    assert (found.language, found.method, found.warnings) == (code, "hypermatch-multilingual", ())
    assert subject in [phrase.text for phrase in found]
    assert all(0 < phrase.confidence < 1 for phrase in found)


def test_each_line_names_its_language_and_model_and_the_flag_overrides(kpe, tmp_path):
    path = tmp_path / "mixed.jsonl"
    path.write_text("\n".join(json.dumps({"text": example_text(name)}) for name in ("French", "Law")))

    def ran(*flags):
        lines = map(json.loads, kpe("extract", path, "--format", "jsonl", *flags)[1].splitlines())
        return [(line["language"], line["method"], bool(line["warnings"])) for line in lines]

    assert ran() == [("fr", "hypermatch-multilingual", False), ("en", "hypermatch", False)]
    assert ran("--language", "English") == [("en", "hypermatch", False)] * 2
    assert ran("--method", "hypermatch-small") == [("fr", "hypermatch-small", True), ("en", "hypermatch-small", False)]


def test_an_english_model_ranks_another_language_as_it_always_did():
    extractor = Extractor("hypermatch-small")
    found = extractor.extract(example_text("French"))
    assert found.keyphrases == extractor.extract(example_text("French"), language="en").keyphrases
    assert "English only" in found.warnings[0]


def test_the_download_is_announced_and_its_failure_stops_a_batch(monkeypatch, caplog):
    def refuse(method, **_):
        raise KpeError("No connection.")

    caplog.set_level("INFO")
    extractor = Extractor()
    monkeypatch.setattr(ExtractionRequest, "ranker", lambda _: ByLanguage(None, None))
    monkeypatch.setattr(hub, "locate", lambda *_: None)
    monkeypatch.setattr(methods, "load_ranker", refuse)
    with pytest.raises(KpeError, match="No connection"):
        list(extractor.extract_many([PORTUGUESE]))
    assert "in Portuguese" in caplog.text
    assert "463 MB" in caplog.text


def test_without_a_tagger_a_long_run_keeps_only_its_recurring_pairs():
    words = split_words("Städte bauen digitale Zwillinge. Planer nutzen digitale Zwillinge täglich.", language("de"))
    candidates = methods.load_ranker("textrank").rank(words).candidates
    assert {"digitale Zwillinge", "Städte"} <= set(map(candidates.text, range(len(candidates))))


@pytest.mark.parametrize(("lead", "first"), [(0.5, "intelligenza artificiale"), (1.0, "intelligenza")])
def test_a_word_gives_way_to_its_only_phrase_if_that_is_half_as_likely(lead, first):
    shape, words = Architecture(pipeline=3), split_words("L'intelligenza artificiale", language("it"))
    candidates = spans(words, 2)
    logits = {"intelligenza": lead, "intelligenza artificiale": 0.0, "artificiale": -5.0}
    scores = np.array([logits[candidates.text(own)] for own in range(len(candidates))]) / shape.logit_scale
    ranking = with_listing_rules(Ranking(candidates=candidates, scores=scores), shape)
    assert candidates.text(choose(ranking, Selection())[0]) == first
