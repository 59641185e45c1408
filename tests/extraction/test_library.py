"""What a pipeline needs of the library, and the examples of its manual."""

import json
import pickle
import re
from itertools import cycle, islice
from pathlib import Path

import pandas
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

from kpe_core import Extractor, KeyphraseVectorizer, KpeError, read
from kpe_core.rankers import methods
from kpe_core.ui.examples import example_text

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "python.md"
TEXTS = ["Coral reefs shelter young fish. A coral reef is fragile.", "Neural networks are trained on images of fish."]
SMALL = "hypermatch-small"


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
def test_the_manual_s_examples_run(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"title": own.title, "abstract": own.text, "year": 2020 + n % 2} for n, own in enumerate(read("demo")[:4])]
    pandas.DataFrame(rows).to_csv("papers.csv", index=False)
    names = {"text": example_text("Abstract")}
    exec(example, names)
    assert len(names["result"])


def test_many_texts_come_lazily_and_in_order_and_keep_their_rows():
    extractor = Extractor("tfidf")
    assert list(islice(extractor.extract_many(cycle(TEXTS), 2), 2)) == [extractor.extract(text, 2) for text in TEXTS]
    column = pandas.Series([TEXTS[0], None, "x" * 2_000_001, TEXTS[1]], index=[7, 7, 1, 0])
    found = list(extractor.extract_many(column))
    assert [bool(own) for own in found] == [True, False, False, True]
    assert ("empty" in found[1].warnings[0], "limit" in found[2].warnings[0]) == (True, True)


@pytest.mark.parametrize(
    "texts", [TEXTS[0], pandas.DataFrame({"text": TEXTS}), 3, [TEXTS]], ids=lambda own: str(type(own))
)
def test_what_is_not_several_texts_is_refused(texts):
    with pytest.raises(KpeError, match="texts"):
        list(Extractor("tfidf").extract_many(texts))


def test_progress_is_shown_on_request(capsys):
    list(Extractor("tfidf").extract_many(TEXTS, progress=True))
    assert "2/2" in capsys.readouterr().err


def test_a_result_is_a_table_and_a_highlighted_text_in_which_markup_stays_text():
    found = Extractor("tfidf").extract(f"{TEXTS[0]} <script>", 1, keep_all=True)
    row = found.to_frame().iloc[0]
    assert (row["rank"], row["text"], row["count"]) == (1, "coral reef", 2)
    assert (found._repr_html_().count("<mark"), "<script" in found._repr_html_()) == (2, False)
    assert list(Extractor("tfidf").extract("").to_frame().columns) == list(row.index)


def test_an_extractor_pickles_as_its_settings_and_loads_on_first_use(monkeypatch):
    extractor = Extractor(SMALL, language="en")
    expected, packed, loads = extractor.extract(TEXTS[0]), pickle.dumps(extractor), []
    monkeypatch.setattr(
        methods, "load_ranker", lambda *a, load=methods.load_ranker, **k: loads.append(a) or load(*a, **k)
    )
    copy = pickle.loads(packed)
    assert (len(packed) < 1_000, loads) == (True, [])
    assert (copy.extract(TEXTS[0]), loads) == (expected, [(SMALL,)])
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_only_the_candidates_are_ranked_parts_of_each_other_too(kpe, tmp_path):
    given = ["Coral Reefs", "reef", "young fish", "whale", "is fragile"]
    found = Extractor(SMALL).extract(TEXTS[0], candidates=given)
    assert {phrase.text.rstrip("s") for phrase in found} == {"coral reef", "reef", "young fish"}
    assert found.warnings[0].endswith(": is fragile")
    assert not Extractor(SMALL).extract(TEXTS[0], candidates=[])
    (tmp_path / "a.txt").write_text(TEXTS[0])
    (tmp_path / "mine.txt").write_text("\n".join(given), encoding="utf-16")
    flags = "--method", SMALL, "--candidates", tmp_path / "mine.txt", "--format", "jsonl"
    line = json.loads(kpe("extract", tmp_path / "a.txt", *flags)[1])
    assert [phrase["text"] for phrase in line["keyphrases"]] == [phrase.text for phrase in found]


def test_seeds_pull_the_list_towards_their_subject(kpe, tmp_path):
    text = (
        "Farmers face drought, debt and floods. Banks raise interest rates on loans while heavy rain spoils the wheat."
    )

    def first(seed):
        return Extractor(SMALL).extract(text, 1, seeds=[seed])[0].text.lower()

    assert first("finance and credit") in ("debt", "banks", "interest rates", "loans")
    assert first("extreme weather") in ("drought", "floods", "heavy rain")
    (tmp_path / "a.txt").write_text(text)
    flags = "--method", SMALL, "--top", 1, "--seed-phrase", "extreme weather"
    assert first("extreme weather") in kpe("extract", tmp_path / "a.txt", *flags)[1].lower()


def test_the_vectorizer_counts_keyphrases_in_any_inflection_and_in_any_text():
    vectorizer = KeyphraseVectorizer("tfidf")
    fitted = vectorizer.fit_transform(iter(TEXTS))
    names = list(vectorizer.get_feature_names_out())
    assert (fitted != vectorizer.transform(TEXTS)).nnz == 0
    counts = (
        pickle.loads(pickle.dumps(vectorizer)).transform(["Coral reefs, CORAL REEFS; coral. Reef.", None]).toarray()
    )
    assert (counts[0, names.index("coral reef")], counts.sum()) == (2, 2)
    assert list(clone(vectorizer).set_params(min_df=2).fit(TEXTS).get_feature_names_out()) == ["fish"]
    assert clone(vectorizer).set_params(binary=True, max_features=2).fit_transform(TEXTS).toarray().max() == 1


def test_the_vectorizer_takes_a_whole_topic_as_one_text_as_bertopic_gives_it():
    joined = " ".join([TEXTS[0]] * 200 + [TEXTS[1]] * 200)
    vectorizer = KeyphraseVectorizer("tfidf", top=2).fit([joined])
    assert vectorizer.transform([joined])[0, vectorizer.vocabulary_["coral reef"]] == 400
    assert "neural networks" in vectorizer.vocabulary_


def test_the_vectorizer_refuses_as_scikit_learn_s_do():
    with pytest.raises(NotFittedError):
        KeyphraseVectorizer("tfidf").transform(TEXTS)
    for wrong in (TEXTS[0], [""], [1, 2]):
        with pytest.raises(ValueError, match="text"):
            KeyphraseVectorizer("tfidf").fit(wrong)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_valid_tag_types",
    ],
)
def test_the_vectorizer_passes_the_estimator_checks_that_need_no_numbers(check):
    getattr(estimator_checks, check)("KeyphraseVectorizer", KeyphraseVectorizer())
