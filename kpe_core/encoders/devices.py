"""Where a model runs, and in what precision."""

import os
import re

from kpe_core.errors import KpeError

PRECISIONS = ("auto", "float32", "int8")


def pick_device(name: str | None = None) -> str:
    """The device named here or by ``KPE_DEVICE``, or else the CPU: no GPU's path has been run on one."""
    name = str(name or os.environ.get("KPE_DEVICE") or "cpu")
    if re.fullmatch(r"cpu(?::0)?", name):
        return "cpu"
    import torch

    usable = ["cpu", *["mps", "mps:0"] * torch.backends.mps.is_available()]
    if torch.cuda.is_available():
        usable += ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in usable:
        raise KpeError(f"The device {name} is not available here. Choose from: {', '.join(usable)}.")
    return name


def pick_precision(name: str | None = None) -> str:
    """The precision named here or by ``KPE_PRECISION``, or else ``auto``."""
    name = name or os.environ.get("KPE_PRECISION") or "auto"
    if name not in PRECISIONS:
        raise KpeError(f"There is no precision {name!r}. Choose from: {', '.join(PRECISIONS)}.")
    return name
