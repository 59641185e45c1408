"""What a sweep is asked to do. All its defaults and checks are here, for the command, the library and the app."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kpe_core.documents.reading import ReadOptions
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS, Protocol
from kpe_core.probing.custom_scorer import CustomScorer
from kpe_core.probing.mixes import Selective, Weights, parse_mix
from kpe_core.probing.report import COLUMNS, MEASURE, check_choice
from kpe_core.probing.scorers import CONTROL, SCORERS
from kpe_core.probing.settings import TRANSFORMS, DistanceSettings, SweepSettings, Transform
from kpe_core.rankers.jointgl.graph import PhraseGraph

_MOST_MIXES = 100


@dataclass(frozen=True, kw_only=True)
class SweepRequest:
    """The `settings` decide the scores, and are saved with the run. The rest says how to run it and what to report.

    `against` names further encoders to sweep with the same settings. `functions` has the user's scorers by name.
    With `every_transform`, the other transforms are scored too, unless that would mean encoding twice.
    """

    settings: SweepSettings
    protocol: Protocol = "standard"
    transform: Transform = "none"
    measure: str = MEASURE
    against: tuple[str, ...] = ()
    functions: Mapping[str, CustomScorer] = field(default_factory=dict)
    every_transform: bool = True
    device: str | None = None
    ray: str | None = None

    def __post_init__(self) -> None:
        check_choice("protocol", self.protocol, PROTOCOLS)
        check_choice("transform", self.transform, TRANSFORMS)
        check_choice("measure", self.measure, COLUMNS)
        if len(self.settings.mixes) > _MOST_MIXES:
            raise KpeError(f"That is {len(self.settings.mixes)} mixes. Give at most {_MOST_MIXES} at a time.")
        for name in self.settings.scorers:
            check_choice("scorer", name, [*SCORERS, *self.functions])

    @classmethod
    def of(
        cls,
        data: str | os.PathLike[str],
        *,
        scorer: str | CustomScorer | Iterable[str | CustomScorer] = (),
        mixes: str | Weights | Iterable[str | Weights] = (),
        selective: str | Iterable[str] = (),
        **options: Any,
    ) -> "SweepRequest":
        """The request for options as a user gives them. One that is None keeps its default.

        The other `options` are the fields of the request, of its settings and of their parts.
        """
        options = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in options.items()
            if value is not None
        }

        def take(kind: Any) -> dict[str, Any]:
            return {entry.name: options.pop(entry.name) for entry in fields(kind) if entry.name in options}

        if "geometry" in options:
            options["geometries"] = _separated(options.pop("geometry"))
        if "dimensions" in options:
            parts = _separated(options["dimensions"])
            options["dimensions"] = [int(part) if part.isdecimal() else part for part in parts]
        scorers = _by_name(_listed(scorer))
        settings = SweepSettings(
            data=os.fspath(data),
            scorers=tuple(scorers),
            mixes=tuple(parse_mix(mix) if isinstance(mix, str) else dict(mix) for mix in _listed(mixes)),
            selective=tuple(map(Selective.parse, _listed(selective))),
            graph=PhraseGraph(**take(PhraseGraph)),
            distance=DistanceSettings(**take(DistanceSettings)),
            reading=replace(options.pop("reading", ReadOptions()), **take(ReadOptions)),
            **take(SweepSettings),
        )
        functions = {name: function for name, function in scorers.items() if callable(function)}
        against = tuple(_listed(options.pop("against", ())))
        return cls(settings=settings, functions=functions, against=against, **options)


def _listed(given: Any) -> list[Any]:
    """One value or several, as a list."""
    is_single = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    return [given] if is_single else list(given)


def _separated(given: Any) -> list[str]:
    """A list's members, or the parts of a text between its commas and spaces."""
    return " ".join(map(str, _listed(given))).replace(",", " ").lower().split()


def _by_name(scorers: Iterable[str | CustomScorer]) -> dict[str, str | CustomScorer]:
    """A function is called by its own name, with a number if that name is taken."""
    named: dict[str, str | CustomScorer] = {}
    for number, scorer in enumerate(scorers, 1):
        name = scorer if isinstance(scorer, str) else getattr(scorer, "__name__", "custom")
        if callable(scorer) and name in (*SCORERS, CONTROL, *named):
            name = f"{name} (custom, {number})"
        named[name] = scorer
    return named
