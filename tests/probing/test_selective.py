import json
from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS
from kpe_core.probing.mixes import PRESETS, Selective, parse_mix, sums, written
from kpe_core.probing.report import SweepReport
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.selective import planned
from kpe_core.probing.settings import SweepSettings


def best_two(f1):
    return sorted((1, 2, 3), key=lambda layer: (-round(f1[:, layer].mean(), 6), -layer))[:2]


@pytest.fixture(scope="module")
def runs(documents, encoder, tmp_path_factory):
    """A run with a selective mix chosen in each way, and a plain run of its validation corpus."""
    held_out = [replace(document, text=document.text[200:]) for document in documents[::-2]]
    path = tmp_path_factory.mktemp("validation") / "held-out.jsonl"
    rows = [{"title": one.title, "text": one.text, "keyphrases": one.keyphrases} for one in held_out]
    path.write_text("\n".join(map(json.dumps, rows)))
    plain = SweepSettings(data="some", encoder=encoder.name)
    choices = tuple(Selective(k=2, gamma=0.7, on=on) for on in (None, "cross-validation", "test"))
    pairs = tuple({a: 0.7, b: 1 - 0.7} for a in (1, 2, 3) for b in (1, 2, 3) if a != b)
    settings = replace(plain, selective=choices, validation=str(path), mixes=pairs)
    return run_sweep(documents, settings), run_sweep(held_out, plain)


@pytest.mark.parametrize("transform", ["none", "standardize"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_layers_are_chosen_where_the_name_says_and_mixed_by_equation_1(runs, protocol, transform):
    test, validation = (SweepReport(run, protocol, transform) for run in runs)
    f1 = test.values("f1@5")
    folds = np.arange(len(f1)) % 5
    assert test.chosen() == {
        "selective K=2 γ=0.7 (chosen on validation)": [best_two(validation.values("f1@5"))],
        "selective K=2 γ=0.7 (chosen by cross-validation)": [best_two(f1[folds != fold]) for fold in range(5)],
        "selective K=2 γ=0.7 (chosen on the test set)": [best_two(f1)],
    }
    for name, chosen in test.chosen().items():
        for document, scores in enumerate(test.scores):
            first, second = chosen[document % len(chosen)]
            same = test.names.index(f"mix {written({first: 0.7, second: 1 - 0.7})}")
            assert np.array_equal(scores[test.names.index(name)], scores[same])


@pytest.mark.parametrize(
    ("data", "on"), [("inspec", "validation"), ("inspec-pretagged", "validation"), ("duc2001", "cross-validation")]
)
def test_a_benchmark_gets_its_published_mix_and_never_chooses_on_test_by_default(data, on):
    published, own = planned(SweepSettings(data=data, selective=(Selective(),)), 12, 100)
    assert (published, own.on) == (PRESETS[data.removesuffix("-pretagged")], on)
    assert "test set" in published.name
    assert not planned(SweepSettings(data=data), 6, 100)


def test_the_papers_mixes():
    assert list(sums(12)) == ["sum 1-4", "sum 5-8", "sum 9-12", "sum 1-12"]
    assert sums(6)["sum 3-4"] == {3: 1, 4: 1}
    duc = PRESETS["duc2001"]
    assert duc.weights(duc.layers) == pytest.approx({12: 0.95, 8: 0.05, 6: 0.05, 7: 0.05})


def test_what_is_written_reads_back():
    assert parse_mix("1-3, 12:0.25") == {1: 1, 2: 1, 3: 1, 12: 0.25}
    assert parse_mix(written({0: -1e-9, 4: 10.0})) == {0: -1e-9, 4: 10}
    for choice in (*PRESETS.values(), Selective(), Selective(k=2, gamma=1.0, on="test")):
        assert Selective.parse(str(choice)) == choice


@pytest.mark.parametrize("text", ["", "x", "4-1", "1-", "-1", "1:a", "1-99999999999"])
def test_a_malformed_mix_is_refused(text):
    with pytest.raises(KpeError, match="not a mix of layers"):
        parse_mix(text)


@pytest.mark.parametrize("text", ["3:0,5", "12:0,9,3:0,1", "1-4:1,5 ", "3: -0,25"])
def test_a_decimal_comma_is_not_read_as_another_layer(text):
    with pytest.raises(KpeError, match="decimal point"):
        parse_mix(text)
    assert parse_mix("3:2, 5") == parse_mix("3:2,5:1") == parse_mix("3:2.0,5") == {3: 2, 5: 1}


@pytest.mark.parametrize("text", ["4", "a:b", "4:0.9:train", "0:0.9", "4:0", "4:nan"])
def test_a_malformed_selective_mix_is_refused(text):
    with pytest.raises(KpeError, match=r"K|γ"):
        Selective.parse(text)
