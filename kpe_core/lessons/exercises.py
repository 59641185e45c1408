"""An exercise, and the check of a student's attempt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from kpe_core.errors import KpeError

_LONGEST_NUMBER = 30


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """The `answer` is one of the `choices`, or else a number, from which an attempt may differ by the `tolerance`."""

    id: str
    question: str
    answer: str | float
    explanation: str
    choices: Sequence[str] = ()
    tolerance: float = 0.0

    def is_right(self, attempt: str) -> bool:
        """Raises KpeError for what is no attempt at all, so that it neither counts nor shows the answer."""
        if isinstance(self.answer, str):
            if attempt not in self.choices:
                raise KpeError("Choose one of the answers first.")
            return attempt == self.answer
        return math.isclose(_number(attempt), self.answer, abs_tol=self.tolerance)


def _number(typed: str) -> float:
    """A decimal comma, a fraction and a percent sign are all accepted."""
    text = typed.strip().removesuffix("%").replace(",", ".").replace("−", "-")
    try:
        if len(text) <= _LONGEST_NUMBER and "e" not in text.lower():
            return float(Fraction(text))
    except (ValueError, ZeroDivisionError):
        pass
    raise KpeError("Type a number, such as 1.25.")
