"""A network with one hidden layer that turns a term's features into the chance that it is a subject."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kpe_core.subjects.embedding import Vectors

_HIDDEN_UNITS = 24


@dataclass(frozen=True, eq=False)
class SubjectNetwork:
    """logit = x·w + tanh(xW)·v, where x is the features, less `mean` and over `scale`, and a constant 1.

    `parameters` holds w, v and W end to end.
    """

    mean: Vectors
    scale: Vectors
    parameters: Vectors

    @classmethod
    def untrained(cls, features: Vectors) -> Self:
        """A starting point for `fitted`, scaled to these features."""
        inputs = features.shape[1] + 1
        parameters = np.random.default_rng(0).normal(0, 0.1, inputs + _HIDDEN_UNITS * (1 + inputs))
        return cls(features.mean(axis=0), features.std(axis=0).clip(1e-3), parameters.astype(np.float32))

    def confidences(self, features: Vectors) -> Vectors:
        """[terms, features] -> [terms]"""
        return np.asarray(expit(_forward(self.parameters, self._inputs(features))[0]))

    def fitted(self, features: Vectors, is_subject: NDArray[np.bool_], *, pull: float, steps: int) -> Self:
        """Minimize the summed log loss + `pull`/2 × the squared distance from the present parameters.

        The log loss calibrates the confidences. The pull keeps a few examples from undoing what was learned before.
        """
        from scipy.optimize import minimize

        inputs, targets = self._inputs(features), is_subject.astype(np.float32)

        def loss_and_gradient(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            rounded = parameters.astype(np.float32)
            logits, hidden = _forward(rounded, inputs)
            errors = expit(logits) - targets
            hidden_errors = (1 - hidden * hidden) * errors[:, None]
            hidden_gradient = (inputs.T @ hidden_errors) * _split(rounded, inputs.shape[1])[1]
            gradient = np.concatenate([errors @ inputs, errors @ hidden, hidden_gradient.ravel()])
            moved = parameters - self.parameters
            loss = (np.logaddexp(0, logits) - targets * logits).sum(dtype=np.float64)
            return float(loss + pull / 2 * moved @ moved), gradient + pull * moved

        start = self.parameters.astype(np.float64)
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
        return type(self)(self.mean, self.scale, best.x.astype(np.float32))

    def arrays(self) -> dict[str, Vectors]:
        """What `of_arrays` reads."""
        return {"network.mean": self.mean, "network.scale": self.scale, "network.parameters": self.parameters}

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """The network that gave these `arrays`."""
        return cls(arrays["network.mean"], arrays["network.scale"], arrays["network.parameters"])

    def _inputs(self, features: Vectors) -> Vectors:
        return np.hstack([(features - self.mean) / self.scale, np.ones((len(features), 1))], dtype=np.float32)


def _split(parameters: Vectors, inputs: int) -> tuple[Vectors, Vectors, Vectors]:
    direct, output, hidden = np.split(parameters, [inputs, inputs + _HIDDEN_UNITS])
    return direct, output, hidden.reshape(inputs, _HIDDEN_UNITS)


def _forward(parameters: Vectors, inputs: Vectors) -> tuple[Vectors, Vectors]:
    direct, output, hidden_weights = _split(parameters, inputs.shape[1])
    hidden = np.tanh(inputs @ hidden_weights)
    return inputs @ direct + hidden @ output, hidden
