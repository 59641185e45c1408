"""Where a model runs, and in what precision."""

import os
import re

from kpe_core.errors import KpeError
from kpe_core.inference.workers import cores

PRECISIONS = ("auto", "float32", "int8")
GPU_IS_ASSIGNED = "KPE_GPU_IS_ASSIGNED"  # Set in a Ray worker, which sees only the one GPU that it was given.


def pick_device(name: str | None = None) -> str:
    """The device named here or by ``KPE_DEVICE``, or else the CPU: no GPU's path has been run on one."""
    name = str(name or os.environ.get("KPE_DEVICE") or "cpu")
    if os.environ.get(GPU_IS_ASSIGNED) and name.startswith("cuda:"):
        name = "cuda"
    if re.fullmatch(r"cpu(?::0)?", name):
        return "cpu"
    import torch

    usable = ["cpu"]
    if torch.backends.mps.is_available():
        usable += ["mps", "mps:0"]
    if torch.cuda.is_available():
        usable += ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in usable:
        raise KpeError(f"The device {name} is not available here. Choose from: {', '.join(usable)}.")
    return name


def limit_torch_threads() -> None:
    """PyTorch counts the host's cores, whatever a container's quota."""
    import torch

    if torch.get_num_threads() > cores():
        torch.set_num_threads(cores())


def pick_precision(name: str | None = None) -> str:
    """The precision named here or by ``KPE_PRECISION``, or else ``auto``."""
    name = name or os.environ.get("KPE_PRECISION") or "auto"
    if name not in PRECISIONS:
        raise KpeError(f"There is no precision {name!r}. Choose from: {', '.join(PRECISIONS)}.")
    return name
