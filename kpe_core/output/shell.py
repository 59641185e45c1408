"""What the user's shell does and does not do."""

import glob
import os
import re
import shlex
from collections.abc import Iterable

WINDOWS = os.name == "nt"
_PLAIN = re.compile(r"[\w+=:./\\-]+")


def command_line(words: Iterable[str]) -> str:
    """`words` as a command to paste: on Windows for PowerShell, which expands nothing within single quotes."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(
        word if _PLAIN.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in words
    )


def expanded(paths: Iterable[str]) -> list[str]:
    """`paths`, with those for ``*.pdf`` and the like where the shell leaves that to the program."""
    files = []
    for path in paths:
        is_pattern = WINDOWS and re.search(r"[*?]", path)
        matches = sorted(glob.glob(path.replace("[", "[[]"))) if is_pattern else []  # noqa: PTH207
        files += matches or [path]
    return files
