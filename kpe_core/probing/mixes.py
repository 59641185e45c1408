"""Mixes of layers: the paper's sums, its selective aggregation (Eq. 1), and free weights."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from kpe_core.errors import KpeError

Weights = Mapping[int, float]
SelectOn = Literal["validation", "cross-validation", "test"]
SELECT_ON: tuple[SelectOn, ...] = get_args(SelectOn)
PAPERS_DEPTH = 12


@dataclass(frozen=True, kw_only=True)
class Selective:
    """Eq. 1 over the `k` layers with the best F1@5 `on` some documents, or over given `layers`, best first.

    By default they are chosen on a validation split, or by cross-validation where there is none.
    """

    k: int = 4
    gamma: float = 0.9
    on: SelectOn | None = None
    layers: tuple[int, ...] = ()
    preset: str = ""

    def __post_init__(self) -> None:
        if self.k < 1:
            raise KpeError(f"K is {self.k}. Selective aggregation needs at least 1 layer.")
        if not 0 < self.gamma <= 1:
            raise KpeError(f"γ is {self.gamma}. Choose it above 0 and up to 1.")

    @classmethod
    def parse(cls, text: str) -> "Selective":
        """Read a preset's name, ``K:GAMMA`` or ``K:GAMMA:ON``."""
        if text in PRESETS:
            return PRESETS[text]
        try:
            k, gamma, *on = text.split(":", 2)
            return cls(k=int(k), gamma=float(gamma), on=SELECT_ON[SELECT_ON.index(on[0])] if on else None)
        except ValueError:
            raise KpeError(
                f"{text!r} is not a selective mix. Write K:GAMMA, such as 4:0.9, optionally followed by "
                f":{', :'.join(SELECT_ON)}; or name a published setting: {', '.join(PRESETS)}."
            ) from None

    def __str__(self) -> str:
        return self.preset or ":".join(map(str, filter(None, (self.k, self.gamma, self.on))))

    @property
    def name(self) -> str:
        """Its row in a table, which always says where the layers were chosen."""
        if self.layers:
            inferred = ", layers inferred" if self.preset == "inspec" else ""
            layers = ",".join(map(str, self.layers))
            return f"selective {layers} γ={self.gamma:g} (published{inferred}; chosen on the {self.preset} test set)"
        how = {"test": "on the test set", "validation": "on validation"}.get(self.on or "", "by cross-validation")
        return f"selective K={self.k} γ={self.gamma:g} (chosen {how})"

    def resolved(self) -> list["Selective"]:
        """What it may become, once it is known where its layers are chosen."""
        return [self] if self.on else [replace(self, on=on) for on in SELECT_ON]

    def weights(self, layers: Sequence[int]) -> dict[int, float]:
        """Eq. 1: γ for the best of `layers`, and 1 - γ for each of the others."""
        return {layers[0]: self.gamma} | dict.fromkeys(layers[1:], 1 - self.gamma)


# The paper's text has lost a clause: 12, 3, 2, 1 are by all signs Inspec's layers, and SemEval's follow from its rule.
PRESETS = {
    "duc2001": Selective(gamma=0.95, on="test", layers=(12, 8, 6, 7), preset="duc2001"),
    "inspec": Selective(gamma=0.9, on="test", layers=(12, 3, 2, 1), preset="inspec"),
    "semeval2010": Selective(gamma=0.5, on="test", preset="semeval2010"),
}


def sums(last: int) -> dict[str, Weights]:
    """The paper's sums: each third of layers 1 to `last`, and all of them."""
    thirds = [(last * part // 3 + 1, last * (part + 1) // 3) for part in range(3)]
    return {f"sum {a}-{b}": dict.fromkeys(range(a, b + 1), 1.0) for a, b in [*thirds, (1, last)] if b > a}


def fixed_mixes(last: int, custom: Iterable[Weights], selective: Iterable[Selective]) -> dict[str, Weights]:
    """By name, the mixes of a sweep whose weights are known before it is run."""
    mixes = {**sums(last), **{f"mix {written(mix)}": mix for mix in custom}}
    return mixes | {choice.name: choice.weights(choice.layers) for choice in selective if choice.layers}


def short_name(name: str) -> str:
    """A mix's name where there is little room: without the note on where its layers were chosen."""
    return textwrap.shorten(name.partition(" (")[0].replace(",", ", "), 36, placeholder="…").replace(", ", ",")


def written(weights: Weights) -> str:
    """`weights` as ``--mix`` reads them."""
    return ",".join(f"{layer}:{float(weight)!r}".removesuffix(".0") for layer, weight in weights.items())


def parse_mix(text: str) -> dict[int, float]:
    """Read layers or ranges of layers, separated by commas, each with an optional ``:weight``."""
    if doubt := re.search(r"(\d+):\s*(-?\d+),(\d+)\s*(?:,|$)", text):
        layer, whole, rest = doubt.groups()
        raise KpeError(
            f"In {text.strip()!r}, the comma of {whole},{rest} may be a decimal point or may begin another layer. "
            f"Write {layer}:{whole}.{rest} for the first, or {layer}:{whole},{rest}:1 for the second."
        )
    mix: dict[int, float] = {}
    try:
        for part in text.split(","):
            layers, _, weight = part.partition(":")
            start, dash, end = layers.partition("-")
            first, last = int(start), int(end if dash else start)
            if not first <= last < 1_000:
                raise ValueError
            mix |= dict.fromkeys(range(first, last + 1), float(weight or 1))
    except ValueError:
        raise KpeError(f"{text.strip()!r} is not a mix of layers. Write it as 8, 1-4 or 12:0.9,3:0.1.") from None
    return mix
