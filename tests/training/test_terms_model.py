"""Training a model of terms, on the tiny encoder and made-up thesauri."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from kpe_core import KpeError, hierarchy
from kpe_core.geometry import ball
from kpe_core.terms.model import TermModel
from kpe_core.terms.placement import Points, distances
from kpe_core.training.terms.data import gather
from kpe_core.training.terms.trainer import train_terms

STORED = Path(__file__).parents[1] / "formats" / "terms-model-v1"


def thesaurus(path, heads):
    """Each head has kinds, named by a word before it, and those have kinds too."""
    rows = [(f"{kind} {head}", head) for head in heads for kind in ("red", "big", "old", "wet")]
    rows += [(f"{kind} {term}", term) for term, _ in rows for kind in ("far", "low")]
    path.write_text("\n".join(map("\t".join, [("child", "parent"), *rows])))
    return path


@pytest.fixture
def data(tmp_path):
    heads = [a + b for a in "bcdf" for b in "aeiou"]
    train, validation = thesaurus(tmp_path / "a.tsv", heads), thesaurus(tmp_path / "b.tsv", ["ka", "ko", "ba"])
    return gather([train], [validation], [], seed=0)


def test_no_pair_to_test_or_choose_on_is_trained_on_and_the_linker_s_terms_are_new(data, tmp_path):
    placing, linking = data.placing["a"], data.linking["a"]
    assert not set(placing.terms) & set(linking.terms)
    assert not {*placing.edges, *linking.edges} & set(data.validation["b"].edges)
    (barred := tmp_path / "test.tsv").write_text("child\tparent\nCa\tRed-CA\n")
    again = gather([tmp_path / "a.tsv"], [], [barred], seed=0)
    edges = {*again.placing["a"].edges, *again.linking["a"].edges}
    assert ("red ca", "ca") not in edges and ("big ca", "ca") in edges


def test_a_trained_model_has_learned_and_is_the_same_when_it_is_read_back(data, tiny_encoder, tmp_path):
    model = train_terms(data, encoder=tiny_encoder, steps=5, listed_terms=400)
    assert model.record["validation"]["b"]["edge_f1"] > 80
    model.save(tmp_path / "model")
    assert TermModel.load(tmp_path / "model").encoder.vectors(["red ka"]).equal(model.encoder.vectors(["red ka"]))
    found = hierarchy(data.validation["b"].terms, model=tmp_path / "model")
    assert ("far red ko", "red ko") in [edge[:2] for edge in found.edges]


def test_version_1_opens_and_a_damaged_or_newer_model_is_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["base_model"]["name"] = tiny_encoder
    (folder / "config.json").write_text(json.dumps(config))
    assert hierarchy(["ko", "red ko", "big ko"], model=folder).roots == ["ko"]
    (folder / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(KpeError, match="checksum"):
        TermModel.load(folder)
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 2}))
    with pytest.raises(KpeError, match="newer"):
        TermModel.load(folder)


def test_the_law_of_cosines_gives_the_ball_s_distance_and_the_plane_s():
    directions = torch.nn.functional.normalize(torch.randn(6, 4, dtype=torch.float64))
    radii = torch.linspace(0.2, 5, 6, dtype=torch.float64)
    x, y = Points(directions[:3], radii[:3]), Points(directions[3:], radii[3:])
    inside, flat = torch.tanh(radii / 2)[:, None] * directions, radii[:, None] * directions
    assert torch.allclose(distances(x, y, hyperbolic=True), ball.pairwise_distances(inside[:3], inside[3:]))
    assert torch.allclose(distances(x, y, hyperbolic=False), torch.cdist(flat[:3], flat[3:]))
