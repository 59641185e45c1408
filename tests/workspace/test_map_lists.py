"""The categories that a workspace keeps for a collection."""

import json
from pathlib import Path

from kpe_core.workspace import map_lists
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.library import add_collection

STORED = Path(__file__).parents[1] / "formats" / "map-lists-1.json"


def test_lists_of_format_1_open(workspace):
    item = add_collection(workspace, [("papers.jsonl", b'{"text": "Street trees shade the pavement."}')])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    workspace.values.put(map_lists._key(corpus), json.loads(STORED.read_bytes()))
    lists = map_lists.lists_of(corpus)
    assert [(category.name, category.description) for category in lists.categories] == [
        ("Trees", "Shade from street trees"),
        ("Roofs", ""),
    ]
    assert [category.name for category in lists.cross] == ["Models", "Measurements"]
