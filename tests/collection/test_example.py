"""The example that the Map page opens on."""

from kpe_core.collection import encoded, vocabulary
from kpe_core.collection.example import example_encodings, example_source
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.records import theme_records
from kpe_core.collection.request import MapRequest
from kpe_core.plotting.map_scene import scene_of


def test_the_example_opens_with_no_model_and_shows_sub_themes_and_a_trend(monkeypatch):
    """If this fails after its texts have changed, run ``python -m scripts.example_map``."""
    monkeypatch.delattr(encoded, "listings")
    monkeypatch.delattr(vocabulary, "broader_terms")
    theme_map = map_collection(MapRequest(), example_source(), known=example_encodings())
    assert len({document["text"] for document in scene_of(theme_map)["documents"]}) >= 150
    themes = theme_records(theme_map)
    assert len({theme["parent"] for theme in themes if theme["parent"]}) >= 2
    assert {"rising", "falling"} <= {theme["trend"]["direction"] for theme in themes if theme["trend"]}
    assert (theme_map.vocabulary.broader >= 0).any() and not theme_map.notices
