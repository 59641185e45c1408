"""The scorers by name: the ways from a layer's states, or its attention, to a score for each candidate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scorer:
    """All that is known of a scorer without importing it.

    `how` completes a sentence of a paper's methods. One that `lists_repeats` gains by the ``jointgl`` protocol.
    """

    label: str
    how: str
    lists_repeats: bool = False
    takes_transform: bool = True


JOINTGL, GLOBAL, LOCAL = "jointgl", "jointgl-global", "jointgl-local"
ALWAYS = (JOINTGL, GLOBAL, LOCAL)  # Every run has these, for its diagnostics and its selective mixes.
PROBE, CONTROL, ATTENTION, DISTANCE = "probe", "probe-control", "attention", "distance"
SCORERS = {
    JOINTGL: Scorer(
        "JointGL", "the product of global relevance, local salience and position (Liang et al. 2021)", True
    ),
    GLOBAL: Scorer("Global relevance", "the inverse of a phrase's Manhattan distance to the document", True),
    LOCAL: Scorer("Local salience", "the sum of a phrase's thresholded dot products with the others", True),
    "jointgl-position": Scorer(
        "Position", "the order of the text, which is the same at every layer", True, takes_transform=False
    ),
    "embedrank": Scorer(
        "EmbedRank",
        "the cosine between the means of a phrase's words, in context, and of all words (Bennani-Smires et al. 2018)",
    ),
    "sifrank": Scorer("SIFRank", "the cosine between sums of words weighted by their rarity (Sun et al. 2020)"),
    PROBE: Scorer(
        "Linear probe", "a ridge regression from a phrase's vector to whether it is a keyphrase", takes_transform=False
    ),
    ATTENTION: Scorer(
        "Attention",
        "SAMRank's score (Kang and Shin 2023), averaged over a layer's heads, with uniform attention as layer 0",
        takes_transform=False,
    ),
    DISTANCE: Scorer(
        "Learned distance",
        "the distance between learned projections of a phrase and of its document, in the Poincaré ball or in flat "
        "space (Eq. 14-17 of Song et al. 2022, without the linear term)",
        takes_transform=False,
    ),
}
_CONTROL = Scorer(
    "Probe's control",
    "the same probe, trained and tested on labels that are shuffled among a document's phrases, alike for a phrase in "
    "every document (after Hewitt and Liang 2019)",
    takes_transform=False,
)


def described(name: str) -> Scorer:
    """The record of a scorer of a run, which may be the probe's control or the user's own function."""
    return _CONTROL if name == CONTROL else SCORERS.get(name) or Scorer(name, "a function of the authors' own")
