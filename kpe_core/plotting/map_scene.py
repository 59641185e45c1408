"""What the browser draws a map from. Themes, documents and phrases refer to each other by their numbers."""

from typing import Any

import numpy as np

from kpe_core.collection.contrasts import Contrast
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

Plain = dict[str, Any]


def colours_of(found: ThemeMap) -> list[str]:
    """Each theme's colour, which its sub-themes share."""
    step = max(1.0, len(_COLOURS) / len(found.tops))
    own = {top: _COLOURS[int(place * step) % len(_COLOURS)] for place, top in enumerate(found.tops)}
    return [own.get(theme.top, "#8a94a3") for theme in found.themes]


def claims(found: ThemeMap) -> dict[str, str]:
    """What is exact in each of the two views, and what is not."""
    kept = ""
    if (near := found.survey.neighbours).size:
        tops = np.array([theme.top for theme in found.themes])[found.homes]
        kept = (
            f" Of a document's {near.shape[1]} nearest in meaning, {(tops[near] == tops[:, None]).mean():.0%} are in "
            f"its theme, and {_recall(found):.0%} are also its nearest in the picture."
        )
    return {
        "themes": "Exact: which documents a theme has, all counts, and the list of those most alike. Not exact: "
        f"distances. Like themes lie side by side, and like documents in one circle.{kept}",
        "vocabulary": "Exact: the number of documents that list a phrase, which sets its dot's size. Not exact: "
        "distances, and the strong lines, each of which is a model's guess at a broader phrase. "
        "A phrase with none hangs from its theme by a faint line.",
    }


def _recall(found: ThemeMap) -> float:
    """On a sample. From one point, |x - y|² / (1 - |y|²) puts the others in the order of their hyperbolic distance."""
    points, near = found.layout.documents @ [1, 1j], found.survey.neighbours[:_SAMPLED]
    gaps = abs(points[:_SAMPLED, None] - points) ** 2 / (1 - abs(points) ** 2)
    np.fill_diagonal(gaps, np.inf)
    drawn = gaps.argpartition(near.shape[1], axis=1)[:, : near.shape[1]]
    return float((near[:, :, None] == drawn[:, None]).any(axis=2).mean())


def scene_of(found: ThemeMap) -> Plain:
    """The whole map, with every document's text."""
    survey, trends, vocabulary = found.survey, found.trends, found.vocabulary
    points = found.layout.documents.round(9).tolist()
    return {
        "key": digest(survey.keys)[:16],
        "title": survey.title,
        "model": survey.model,
        "claims": claims(found),
        "edits": len(found.edits),
        "themes": [
            {
                "id": theme.id,
                "name": theme.name,
                "parent": theme.parent,
                "top": theme.top,
                "colour": colour,
                "phrases": list(theme.phrases),
                "members": theme.typical.tolist(),
            }
            for theme, colour in zip(found.themes, colours_of(found), strict=True)
        ],
        "documents": [
            {
                "id": document.id,
                "name": shortened(document.title or document.text, 160) or f"{document.id} (empty)",
                "title": document.title,
                "text": document.text,
                "year": document.year,
                "columns": dict(document.columns),
                "theme": int(found.homes[number]),
                "stray": bool(found.strays[number]),
                "point": points[number],
                "phrases": list(found.phrases.own[number].items()),
                "near": survey.neighbours[number].tolist(),
            }
            for number, document in enumerate(survey.documents)
        ],
        "phrases": [[phrase.text, *phrase.variants] for phrase in found.phrases.all],
        "confidences": vocabulary.confidences.round(2).tolist(),
        "trees": {"themes": _theme_nodes(found), "vocabulary": _vocabulary_nodes(found)},
        "trends": trends
        and {"since": trends.since, "themes": _tests(trends.themes), "phrases": _tests(trends.phrases)},
        "groups": [
            {
                "column": group.column,
                "value": group.value,
                "members": group.members.tolist(),
                "themes": _tests(group.themes),
                "phrases": _tests(group.phrases),
            }
            for group in found.groups
        ],
    }


def _tests(tested: dict[int, Contrast]) -> list[Plain]:
    return [
        {"number": number, "direction": test.direction} | {name: round(value, 5) for name, value in vars(test).items()}
        for number, test in tested.items()
    ]


def _nodes(tree: TreeLayout, parents: list[int], themes: list[int]) -> list[Plain]:
    """The first nodes are `themes`, and the others the commonest phrases."""
    places = zip(parents, tree.disk.round(9).tolist(), tree.angles.tolist(), tree.spreads.tolist(), strict=True)
    things = [*(("theme", own) for own in themes), *(("phrase", own) for own in range(len(parents) - len(themes)))]
    return [
        {"kind": kind, "number": number, "parent": parent, "point": point, "angle": angle, "spread": spread}
        for (kind, number), (parent, point, angle, spread) in zip(things, places, strict=True)
    ]


def _theme_nodes(found: ThemeMap) -> list[Plain]:
    layout = found.layout
    nodes = _nodes(layout.tree, [theme.parent for theme in found.themes], list(range(len(found.themes))))
    for node in np.flatnonzero(layout.radii).tolist():
        nodes[node]["radius"] = float(layout.radii[node])
        phrases = found.themes[node].phrases[:_PHRASES_A_CIRCLE]
        for phrase, point in zip(phrases, layout.fan(node, len(phrases)).round(9).tolist(), strict=True):
            nodes.append({"kind": "phrase", "number": phrase, "parent": node, "point": point})
    return nodes


def _vocabulary_nodes(found: ThemeMap) -> list[Plain]:
    return _nodes(found.vocabulary.tree, found.vocabulary.parents, [0, *found.tops])
