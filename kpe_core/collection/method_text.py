"""How a map's themes and counts were made, in sentences for a paper's methods."""

from pathlib import PurePath
from statistics import median

from kpe_core.collection.consensus import SAMPLED_SHARE, SAMPLES
from kpe_core.collection.theme_map import ThemeMap

_EDITS = {
    "rename": "themes renamed",
    "merge": "themes merged",
    "split": "themes split",
    "move": "moves of documents",
    "merge phrases": "phrases merged",
    "drop phrase": "phrases dropped",
}


def themes_method(theme_map: ThemeMap) -> str:
    """It states only what was done for this map."""
    sentences = [*_of_themes(theme_map), *_of_edits(theme_map), *_of_counts(theme_map)]
    return " ".join(sentences)


def _of_themes(theme_map: ThemeMap) -> list[str]:
    request, first = theme_map.request, theme_map.basis.first
    sentences = [f"Each document was embedded with {theme_map.whole.encoder.rpartition('/')[2]}."]
    if request.categories:
        examples = sum(len(category.examples) for category in request.categories)
        given = f", and {examples:,} example papers" if examples else ""
        sentences.append(
            f"The documents were sorted automatically into {len(request.categories)} predefined categories, by their "
            f"similarity to each category's name and any description{given}."
        )
    else:
        how = f"a consensus of {SAMPLES} agglomerative clusterings of {SAMPLED_SHARE:.0%} samples"
        if request.edits.clustered_unmerged:
            how = "agglomerative clustering"
        stabilities = [theme_map.stabilities[top] or 0.0 for top in theme_map.tops]
        sentences += [
            f"The documents were grouped into {first.found} themes by {how}.",
            "A theme's stability, its mean Jaccard index with the most similar cluster of a sample, ranged from "
            f"{min(stabilities):.2f} to {max(stabilities):.2f} (median {median(stabilities):.2f}).",
            "Themes were named automatically by the terms that are common in them and rare in the others.",
        ]
    if first.are_kept and first.new:
        sentences.append(f"The {len(first.new):,} documents of an updated search were placed in the existing themes.")
    if request.cross:
        sentences.append(
            f"Each document was also sorted automatically into one of {len(request.cross)} other categories."
        )
    return sentences


def _of_edits(theme_map: ThemeMap) -> list[str]:
    actions = [step.action for number, step in theme_map.steps_in_force.items() if number not in theme_map.skipped]
    counts = [f"{what}: {actions.count(action)}" for action, what in _EDITS.items() if action in actions]
    return [f"The result was edited by hand ({'; '.join(counts)})."] if counts else []


def _of_counts(theme_map: ThemeMap) -> list[str]:
    variants = " or a variant of it"
    if name := theme_map.request.vocabulary_name:
        variants = f", a variant of it or a synonym in {PurePath(name).name}"
    return [f"A phrase was counted in every document whose text mentions it{variants}."]
