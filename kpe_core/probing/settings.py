"""What a sweep is asked to do, and the command that asks for it again."""

import os
from dataclasses import asdict, astuple, dataclass, field, replace
from numbers import Integral
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any, Literal, get_args

from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import as_argument
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.probing.mixes import Selective, Weights, written
from kpe_core.probing.scorers import ATTENTION, DISTANCE, JOINTGL, PROBE, SCORERS, described
from kpe_core.rankers.jointgl.graph import PhraseGraph

Transform = Literal["none", "centre", "standardize", "drop-outliers"]
TRANSFORMS: tuple[Transform, ...] = get_args(Transform)
OUTLIERS = 3  # How many dimensions ``drop-outliers`` sets to 0.
GEOMETRIES = {"ball": "Poincaré ball", "flat": "Flat space"}
_MOST_DIMENSIONS = 1_024
DECISIONS_FILE = "duplicates.csv"  # The name under which a page offers the table of pairs.
_ENCODERS = {hub.BERT: "BERT", hub.ROBERTA: "RoBERTa", hub.MINILM: "MiniLM", hub.GPT2: "GPT-2", hub.T5: "T5"}


@dataclass(frozen=True, kw_only=True)
class DistanceSettings:
    """The spaces in which the scorer ``distance`` is trained, and from how many random starts."""

    geometries: tuple[str, ...] = tuple(GEOMETRIES)
    dimensions: tuple[int, ...] = (2, 8, 32)
    seeds: int = 3

    def __post_init__(self) -> None:
        if not self.geometries or not set(self.geometries) <= set(GEOMETRIES):
            raise KpeError(f"The geometry is {','.join(self.geometries)!r}. Choose ball, flat or both: ball,flat.")
        if not self.dimensions or not all(map(_is_count, self.dimensions)):
            raise KpeError("The dimensions must be whole numbers from 1, such as 2,8,32.")
        if not _is_count(self.seeds):
            raise KpeError(f"The number of seeds must be a whole number from 1, not {self.seeds!r}.")
        object.__setattr__(self, "geometries", tuple(name for name in GEOMETRIES if name in self.geometries))
        object.__setattr__(self, "dimensions", tuple(sorted(set(map(int, self.dimensions)))))
        if (size := sum(self.dimensions) * max(3, self.seeds)) > _MOST_DIMENSIONS:
            raise KpeError(
                f"The sum of the dimensions times the seeds (at least 3) is {size:,}, and the limit is "
                f"{_MOST_DIMENSIONS:,}. Ask for fewer of either."
            )


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


@dataclass(frozen=True, kw_only=True)
class SweepSettings:
    """`data`, `validation` and `training` are corpora's names or paths. A sweep scores every protocol and transform."""

    data: str
    encoder: str = hub.BERT
    first_window: bool = False
    graph: PhraseGraph = field(default_factory=PhraseGraph)
    mixes: tuple[Weights, ...] = ()
    selective: tuple[Selective, ...] = ()
    validation: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    scorers: tuple[str, ...] = (JOINTGL,)
    heads: bool = False
    training: str | None = None
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS
    distance: DistanceSettings = field(default_factory=DistanceSettings)

    def __post_init__(self) -> None:
        scorers = list(self.scorers or [JOINTGL])
        if self.heads:
            scorers.append(ATTENTION)
        object.__setattr__(self, "scorers", tuple(dict.fromkeys(scorers)))
        if self.training and not self.is_trained:
            raise KpeError("Only probe and distance are trained. Add one of these scorers, or name no training corpus.")
        if self.distance != DistanceSettings() and DISTANCE not in self.scorers:
            raise KpeError('The geometry, the dimensions and the seeds belong to one scorer. Add `scorer="distance"`.')

    @property
    def is_trained(self) -> bool:
        """Whether one of the scorers learns from labels."""
        return PROBE in self.scorers or DISTANCE in self.scorers

    def asks_the_same_as(self, other: "SweepSettings") -> bool:
        """Whether they are equal, apart from how the encoder's folder is written and whether duplicates are merged."""
        same_encoder = PurePath(self.encoder).name == PurePath(other.encoder).name
        return same_encoder and replace(self, encoder=other.encoder, keep_duplicates=other.keep_duplicates) == other

    def with_public_names(self) -> "SweepSettings":
        """The settings for someone who has the files in their current folder."""
        return replace(
            self,
            data=as_argument(public_name(self.data)),
            encoder=public_name(self.encoder),
            validation=self.validation and as_argument(public_name(self.validation)),
            training=self.training and as_argument(public_name(self.training)),
        )

    def with_full_paths(self) -> "SweepSettings":
        """The settings with names that find the corpora again from any folder."""
        return replace(
            self,
            data=_full_name(self.data),
            validation=self.validation and _full_name(self.validation),
            training=self.training and _full_name(self.training),
        )

    @property
    def corpora(self) -> list[str]:
        """The names or paths of all the corpora that it was given."""
        return [name for name in (self.data, self.validation, self.training) if name]

    @property
    def validation_corpus(self) -> str | None:
        """The corpus to choose on: the one given, or the named corpus's validation split."""
        named = find_named(self.data.removesuffix("-pretagged"))
        return self.validation or (named.validation if named else None)

    @property
    def read_options(self) -> dict[str, Any]:
        """The options for reading the corpus that differ from their defaults."""
        defaults = asdict(ReadOptions())
        return {name: value for name, value in asdict(self.reading).items() if value != defaults[name]}

    @property
    def needs_attention(self) -> bool:
        """Whether the encoder must give its maps."""
        return ATTENTION in self.scorers

    @property
    def full_title(self) -> str:
        """`title`, and the scorers unless they are JointGL alone."""
        names = [described(name).label for name in self.scorers if self.scorers != (JOINTGL,)]
        if len(names) > 2:
            names = [f"{len(names)} scorers"]
            names += ["with the learned distance"] if DISTANCE in self.scorers else []
        if self.heads:
            names.append("heads")
        return f"{self.title} ({', '.join(names)})" if names else self.title

    @property
    def title(self) -> str:
        """The encoder and the corpus, with the settings that change a layer's score."""
        encoder = _ENCODERS.get(self.encoder, PurePath(self.encoder).name)
        parts = [f"{encoder} on {PurePath(self.data).name}"]
        parts += ["first window"] if self.first_window else []
        return ", ".join(parts + self._graph_changes())

    def changes(self) -> list[str]:
        """Each setting that differs from its default, in words. The corpus and the encoder are in the `title`."""
        changes = []
        if self.scorers != (JOINTGL,):
            changes.append("scorers: " + ", ".join(described(name).label for name in self.scorers))
        changes += ["every head"] if self.heads else []
        defaults = _distance_options(DistanceSettings())
        changes += [
            f"{name}: {text}" for name, text in _distance_options(self.distance).items() if text != defaults[name]
        ]
        changes += ["first window"] if self.first_window else []
        changes += self._graph_changes()
        changes += [f"mix {written(mix)}" for mix in self.mixes]
        changes += [f"selective {selective}" for selective in self.selective]
        changes += [f"trained on {public_name(self.training)}"] if self.training else []
        changes += [f"validated on {public_name(self.validation)}"] if self.validation else []
        changes += [f"{name.replace('_', ' ')}: {value}" for name, value in self.read_options.items()]
        changes += ["duplicates kept"] if self.keep_duplicates else []
        changes += [f"decisions on duplicates: {len(self.decisions)}"] if self.decisions else []
        return changes

    def _graph_changes(self) -> list[str]:
        values = zip("αβλ", astuple(self.graph), astuple(PhraseGraph()), strict=True)
        return [f"{symbol}={value:g}" for symbol, value, default in values if value != default]

    def words(self, protocol: str, transform: str) -> list[str]:
        """The words of the command that repeats the sweep."""
        words = ["kpe", "sweep", self.data, "--encoder", self.encoder]
        words += ["--protocol", protocol, "--transform", transform]
        for scorer in self.scorers if self.scorers != (JOINTGL,) else ():
            words += ["--scorer", scorer] if scorer in SCORERS else []
        if DISTANCE in self.scorers:
            for name, text in _distance_options(self.distance).items():
                words += [f"--{name}", text]
        words += ["--heads"] if self.heads else []
        words += ["--first-window"] if self.first_window else []
        words += ["--training", self.training] if self.training else []
        if self.graph != PhraseGraph():
            words += ["--alpha", str(self.graph.alpha), "--beta", str(self.graph.beta), "--lambda", str(self.graph.lam)]
        for mix in self.mixes:
            words += ["--mix", written(mix)]
        for selective in self.selective:
            words += ["--selective", str(selective)]
        for option, answer in self.read_options.items():
            flag = f"--{option.replace('_', '-')}"
            words.append(flag if answer is True else f"{flag}={answer}")
        words += ["--keep-duplicates"] if self.keep_duplicates else []
        words += ["--decisions", DECISIONS_FILE] if self.decisions else []
        return words + (["--validation", self.validation] if self.validation else [])

    def to_json(self) -> dict[str, Any]:
        """The settings as they are stored."""
        return asdict(self) | {"selective": list(map(str, self.selective)), "decisions": self.decisions.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SweepSettings":
        """The inverse of `to_json`. Runs of formats 1 and 2 merged no duplicates."""
        return cls(
            data=stored["data"],
            encoder=stored["encoder"],
            first_window=stored["first_window"],
            graph=PhraseGraph(**stored["graph"]),
            mixes=tuple({int(layer): weight for layer, weight in mix.items()} for mix in stored["mixes"]),
            selective=tuple(map(Selective.parse, stored["selective"])),
            validation=stored["validation"],
            reading=ReadOptions(**stored["reading"]),
            scorers=tuple(stored.get("scorers", ())),
            heads=stored.get("heads", False),
            training=stored.get("training"),
            keep_duplicates=stored.get("keep_duplicates", not find_named(stored["data"])),
            decisions=DuplicateDecisions.from_json(stored["decisions"]) if "decisions" in stored else NO_DECISIONS,
            distance=DistanceSettings(**stored.get("distance", {})),
        )


def _distance_options(settings: DistanceSettings) -> dict[str, str]:
    """As the command takes them."""
    dimensions = ",".join(map(str, settings.dimensions))
    return {"geometry": ",".join(settings.geometries), "dimensions": dimensions, "seeds": str(settings.seeds)}


def public_name(name: str) -> str:
    """The name of a corpus or an encoder for others to read: of a path on the user's machine, only the last part."""
    path = PureWindowsPath(name)  # It reads the paths of every system.
    return path.name if path.root else name


def _full_name(name: str) -> str:
    """A path made absolute, or a named corpus's one name."""
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises on a name that is too long.)
        return str(Path(name).resolve())
    named = find_named(name)
    return named.name if named else name
