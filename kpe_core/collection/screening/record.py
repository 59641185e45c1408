"""What a reviewer has asked and decided, as a file and the workspace keep it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from kpe_core.errors import KpeError
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1
LONGEST_TEXT = 20_000

ScreeningAction = Literal["keep", "drop", "restore"]
_ACTIONS = get_args(ScreeningAction)


@dataclass(frozen=True)
class ScreeningStep:
    """One action on `papers`, each known by its identity, so that it is found again in an updated search.

    If the ranking proposed the paper, `ranked_among` is the digest of the records that were ranked.
    If the papers were dropped unread, `theme` is the name of their theme.
    """

    action: ScreeningAction
    papers: tuple[str, ...]
    ranked_among: str = ""
    theme: str = ""

    def __post_init__(self) -> None:
        are_texts = set(map(type, (*self.papers, self.ranked_among, self.theme))) == {str}
        if self.action not in _ACTIONS or not are_texts:
            raise KpeError(f"This is no screening decision: {str(self.action)[:40]!r}. Use keep, drop or restore.")


@dataclass(frozen=True, kw_only=True)
class Screening:
    """The `question` that ranks the papers, the `query` that the databases were searched with, and every step so far.

    With `only_kept`, the papers without a decision leave the map too.
    """

    question: str = ""
    query: str = ""
    steps: tuple[ScreeningStep, ...] = ()
    only_kept: bool = False

    def __post_init__(self) -> None:
        for name in ("question", "query"):
            text = getattr(self, name)
            if not isinstance(text, str):
                raise KpeError(f"`{name}=` is a {type(text).__name__}. Give it as text.")
            if len(text) > LONGEST_TEXT:
                raise KpeError(f"The {name} has {len(text):,} characters; the limit is {LONGEST_TEXT:,}. Shorten it.")
            object.__setattr__(self, name, text.strip())

    def __bool__(self) -> bool:
        return bool(self.question or self.query or self.steps or self.only_kept)

    def after(self, step: ScreeningStep) -> "Screening":
        """This screening with one more step."""
        return replace(self, steps=(*self.steps, step))

    def to_json(self) -> dict[str, Any]:
        """Plain data."""
        return {
            "format_version": FORMAT_VERSION,
            "question": self.question,
            "query": self.query,
            "only_kept": self.only_kept,
            "steps": [{name: value for name, value in vars(step).items() if value} for step in self.steps],
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Screening":
        """The inverse of `to_json`."""
        try:
            check_version(stored["format_version"], FORMAT_VERSION, "The record of the screening")
            steps = tuple(ScreeningStep(**step | {"papers": tuple(step["papers"])}) for step in stored["steps"])
            only_kept = bool(stored["only_kept"])
            return cls(question=stored["question"], query=stored["query"], steps=steps, only_kept=only_kept)
        except (KeyError, TypeError) as error:
            raise KpeError("The record of the screening is damaged. Use a copy that has not been changed.") from error


NO_SCREENING = Screening()
