"""What the browser draws a map from. Themes, documents and phrases refer to each other by their numbers."""

from typing import Any

import numpy as np

from kpe_core.collection.contrasts import Contrast, Group
from kpe_core.collection.request import shared_columns
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.disk.picture import shortened
from kpe_core.geometry.trees import TreeLayout
from kpe_core.storage.digests import digest

# Around the colour wheel, at a lightness that shows on white and on black. A theme is also told by its place.
_COLOURS = (
    "#3f8fe0", "#12a9c4", "#12a88a", "#55b04e", "#a3ad22", "#e0a51b",
    "#ee8330", "#e85d55", "#e35c9c", "#bd66d1", "#9273e8", "#667fee",
)  # fmt: skip
_PHRASES_A_CIRCLE = 7
_SAMPLED = 400


def colours_of(theme_map: ThemeMap) -> list[str]:
    """Each theme's colour, which its sub-themes share."""
    step = max(1.0, len(_COLOURS) / len(theme_map.tops))
    by_top = {top: _COLOURS[int(place * step) % len(_COLOURS)] for place, top in enumerate(theme_map.tops)}
    return [by_top.get(theme.top, "#8a94a3") for theme in theme_map.themes]


def claims(theme_map: ThemeMap) -> dict[str, str]:
    """What is exact in each of the two views, and what is not."""
    kept = ""
    if (near := theme_map.collection.neighbours).size:
        tops = np.array([theme.top for theme in theme_map.themes])[theme_map.homes]
        kept = (
            f" Of a document's {near.shape[1]} nearest in meaning, {(tops[near] == tops[:, None]).mean():.0%} are in "
            f"its theme, and {_recall(theme_map):.0%} are also its nearest in the picture."
        )
    return {
        "themes": "Exact: which documents a theme has, all counts, and the list of those most alike. Not exact: "
        f"distances. Like themes lie side by side, and like documents in one circle.{kept}",
        "vocabulary": "Exact: the number of documents that mention a phrase, which sets its dot's size. Not exact: "
        "distances, and the strong lines to broader phrases, some of which are a model's guesses. "
        "A phrase with none hangs from its theme by a faint line.",
    }


def _recall(theme_map: ThemeMap) -> float:
    """On a sample. From one point, |x - y|² / (1 - |y|²) puts the others in the order of their hyperbolic distance."""
    points, near = theme_map.layout.documents @ [1, 1j], theme_map.collection.neighbours[:_SAMPLED]
    gaps = abs(points[:_SAMPLED, None] - points) ** 2 / (1 - abs(points) ** 2)
    np.fill_diagonal(gaps, np.inf)
    drawn = gaps.argpartition(near.shape[1], axis=1)[:, : near.shape[1]]
    return float((near[:, :, None] == drawn[:, None]).any(axis=2).mean())


def scene_of(theme_map: ThemeMap) -> dict[str, Any]:
    """The whole map, fit for sharing: every document's title, text, year and DOI, and only the chosen columns."""
    collection, trends, vocabulary = theme_map.collection, theme_map.trends, theme_map.vocabulary
    points = theme_map.layout.documents.round(9).tolist()
    return {
        "key": digest(theme_map.whole.keys)[:16],
        "title": collection.title,
        "model": collection.encodings.model,
        "claims": claims(theme_map),
        "edits": len(theme_map.edits.steps),
        "undoable": theme_map.undoable,
        "themes": [
            {
                "id": theme.id,
                "name": theme.name,
                "parent": theme.parent,
                "top": theme.top,
                "colour": colour,
                "phrases": list(theme.phrases),
                "members": theme.typical.tolist(),
                "stability": stability,
                "nameShare": theme.name_share,
                "remainder": theme.is_remainder,
            }
            for theme, colour, stability in zip(
                theme_map.themes, colours_of(theme_map), theme_map.stabilities, strict=True
            )
        ],
        "documents": [
            {
                "name": shortened(document.title or document.text, 160) or "(empty)",
                "title": document.title,
                "text": document.text,
                "year": document.year,
                "doi": document.doi,
                "columns": shared_columns(document, theme_map.request.columns),
                "theme": int(theme_map.homes[number]),
                "second": int(theme_map.second_themes[number]),
                "isNew": bool(theme_map.is_new[number]),
                "stray": bool(theme_map.strays[number]),
                "point": points[number],
                "phrases": list(theme_map.phrases.by_document[number].items()),
                "near": collection.neighbours[number].tolist(),
            }
            for number, document in enumerate(collection.documents)
        ],
        "phrases": [[phrase.text, *phrase.variants] for phrase in theme_map.phrases.all],
        "mentions": [phrase.documents for phrase in theme_map.phrases.all],
        "keyPhrases": np.flatnonzero(theme_map.concepts.are_key).tolist(),
        "confidences": vocabulary.confidences.round(2).tolist(),
        "sources": vocabulary.sources,
        "trees": {"themes": _theme_nodes(theme_map), "vocabulary": _vocabulary_nodes(theme_map)},
        "trends": trends
        and {"since": trends.since, "themes": _tests(trends.themes), "phrases": _tests(trends.phrases)},
        "groups": [_group(group) for group in theme_map.groups if group.column in theme_map.request.columns],
    }


def unshared_of(theme_map: ThemeMap) -> dict[str, Any]:
    """All columns, their groups and the proposed merges. The app shows them, and never saves them with the scene."""
    columns = []
    for document in theme_map.collection.documents:
        _, *copies = theme_map.collection.selection.ids_of(document.id)
        columns.append({"id": document.id, "merged with": ", ".join(copies), **document.columns})
    merges = list(map(vars, theme_map.proposed_merges))
    return {"columns": columns, "groups": list(map(_group, theme_map.groups)), "merges": merges}


def _group(group: Group) -> dict[str, Any]:
    tests = {"themes": _tests(group.themes), "phrases": _tests(group.phrases)}
    return {
        "column": group.column,
        "value": group.value,
        "members": group.members.tolist(),
        "others": group.others,
        **tests,
    }


def _tests(tested: dict[int, Contrast]) -> list[dict[str, Any]]:
    return [
        {"number": number, "direction": test.direction} | {name: round(value, 5) for name, value in vars(test).items()}
        for number, test in tested.items()
    ]


def _nodes(tree: TreeLayout, parents: list[int], themes: list[int]) -> list[dict[str, Any]]:
    """The first nodes are `themes`, and the others the commonest phrases."""
    places = zip(parents, tree.disk.round(9).tolist(), tree.angles.tolist(), tree.spreads.tolist(), strict=True)
    things = [
        *(("theme", number) for number in themes),
        *(("phrase", number) for number in range(len(parents) - len(themes))),
    ]
    return [
        {"kind": kind, "number": number, "parent": parent, "point": point, "angle": angle, "spread": spread}
        for (kind, number), (parent, point, angle, spread) in zip(things, places, strict=True)
    ]


def _theme_nodes(theme_map: ThemeMap) -> list[dict[str, Any]]:
    layout = theme_map.layout
    nodes = _nodes(layout.tree, [theme.parent for theme in theme_map.themes], list(range(len(theme_map.themes))))
    for node in np.flatnonzero(layout.radii).tolist():
        nodes[node]["radius"] = float(layout.radii[node])
        phrases = theme_map.themes[node].phrases[:_PHRASES_A_CIRCLE]
        for phrase, point in zip(phrases, layout.fan(node, len(phrases)).round(9).tolist(), strict=True):
            nodes.append({"kind": "phrase", "number": phrase, "parent": node, "point": point})
    return nodes


def _vocabulary_nodes(theme_map: ThemeMap) -> list[dict[str, Any]]:
    return _nodes(theme_map.vocabulary.tree, theme_map.vocabulary.parents, [0, *theme_map.tops])
