"""Run a graph in ONNX Runtime, on the CPU and with its telemetry off."""

import os
import threading
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from kpe_core.inference.workers import threads_a_call

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library starts.


class OnnxGraph:
    """Arrays to arrays, for any number of threads at once. A `small` graph is not worth more than one core."""

    def __init__(self, path: Path, *, small: bool = False) -> None:
        self.path, self._small = path, small
        self._sessions: dict[int, tuple[Any, list[str]]] = {}
        self._opening = threading.Lock()

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        """The inputs are called ``input0``, ``input1`` and so on. A graph lacks those that it does not use."""
        session, names = self._session()
        outputs: list[NDArray[Any]] = session.run(None, {name: arrays[int(name[-1])] for name in names})
        return outputs

    def opened(self) -> "OnnxGraph":
        """Itself, read in now, so that it no longer needs its file."""
        self._session()
        return self

    @property
    def notes(self) -> dict[str, str]:
        """What its file says of it."""
        return dict(self._session()[0].get_modelmeta().custom_metadata_map)

    def _session(self) -> tuple[Any, list[str]]:
        threads = 1 if self._small else threads_a_call()
        with self._opening:
            if threads not in self._sessions:
                if self._sessions and not self.path.exists():  # The cache was cleared meanwhile.
                    return next(iter(self._sessions.values()))
                session = _opened(self.path, threads)
                self._sessions[threads] = session, [given.name for given in session.get_inputs()]
            return self._sessions[threads]


def _opened(path: Path, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # In case the caller's program started the library first.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It keeps a plan for every length that it has seen.
    # Its threads take turns with others on the same cores, so they must stop spinning after a call.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    slower = ["SkipLayerNormFusion"]  # The fused kernel takes three times as long as its two parts.
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower)
