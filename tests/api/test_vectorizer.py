"""The vectorizer checks its parameters, and has the methods that users of CountVectorizer call."""

from collections import Counter

import pytest
from sklearn.exceptions import NotFittedError

from kpe_core import KeyphraseVectorizer

TEXTS = ["Coral reefs shelter young fish. A coral reef is fragile.", "Neural networks are trained on images of fish."]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("max_features", value) for value in (-3, 0, 2.5, "3", True)),
        *(("min_df", value) for value in (-1, 0, 1.5, "2", None, float("nan"))),
        *(("top", value) for value in (0, 1.0, None)),
        *(("min_confidence", value) for value in (-0.1, 2, "high")),
        *(("binary", "yes"), ("method", 3), ("language", 3), ("device", 0)),
    ],
)
def test_a_bad_parameter_is_refused_by_name_when_it_is_used(name, value):
    vectorizer = KeyphraseVectorizer("tfidf").set_params(**{name: value})
    with pytest.raises(ValueError, match=f"^{name} must be"):
        vectorizer.fit(TEXTS)


def test_the_analyzer_and_the_inverse_agree_with_the_counts():
    vectorizer = KeyphraseVectorizer("singlerank")
    with pytest.raises(NotFittedError):
        vectorizer.inverse_transform([[1]])
    assert "young fish" in vectorizer.build_analyzer()(TEXTS[0])
    matrix = vectorizer.fit_transform(TEXTS)
    names = vectorizer.get_feature_names_out()
    for text, row, listed in zip(TEXTS, matrix.toarray(), vectorizer.inverse_transform(matrix), strict=True):
        counts = {name: count for name, count in zip(names, row, strict=True) if count}
        assert counts == Counter(vectorizer.build_analyzer()(text))
        assert list(listed) == list(counts) != []
    assert list(vectorizer.inverse_transform(matrix.toarray())[1]) == list(listed)
    with pytest.raises(ValueError, match="columns"):
        vectorizer.inverse_transform([[1]])
