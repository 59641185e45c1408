"""The ``kpe`` command. Each subcommand is a module with ``add_arguments`` and ``run``, imported only when used."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from kpe_core.errors import KpeError, reworded
from kpe_core.output.shell import command_line
from kpe_core.version import __version__

_COMMANDS = {
    "app": "open the app in a browser",
    "extract": "list the keyphrases of documents",
    "subjects": "assign the terms that documents are about, whether or not they use them",
    "map": "find a collection's themes, vocabulary and trends",
    "duplicates": "count a search's records, and list the duplicates among them",
    "disk": "draw a document's phrases, or many documents, in the Poincaré disk",
    "hierarchy": "arrange a list of terms from broader to narrower",
    "evaluate": "score a method, or a file of predictions, on a labelled corpus",
    "benchmark": "compare methods on labelled corpora",
    "sweep": "score every layer of an encoder",
    "train": "train HyperMatch on labelled documents",
    "download": "download encoders and corpora now, to work offline later",
    "cache": "show how much the cache holds, or clear it",
}
# The options that Python calls by another name.
_FLAGS = {"seeds": "seed_phrase", "keep_columns": "keep_column", "start": "from", "lam": "lambda", "mixes": "mix"}
_INTERRUPTED = 130


class _ForTerminal(logging.Handler):
    """Writes to standard error, above any progress bar. Messages quote files and their names, and name options."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm  # Imported late, like all that takes time, so that `main` catches an early Ctrl-C.

        from kpe_core.output.tables import printable

        lines = reworded(record.getMessage(), _as_flag).split("\n")
        tqdm.write("\n".join(printable(line) for line in lines), file=sys.stderr)


def _as_flag(name: str, value: str) -> str:
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    return flag if value in ("", "True") else command_line([flag, value])


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Results are UTF-8, whatever the locale or a redirect suggests.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")  # CSV brings its own line ends.
    atexit.register(gc.freeze)  # Python's last search for garbage takes a sixth of a short run.
    given = list(sys.argv[1:] if argv is None else argv)
    logger = logging.getLogger("kpe_core")
    handler = _ForTerminal()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        arguments = _parser(given).parse_args(given)
        status = int(arguments.run(arguments) or 0)
        sys.stdout.flush()
        return status
    except KpeError as error:
        logger.error("kpe: %s", error)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        _discard_output()
        return 0
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        logger.error("kpe: %s%s. Check the path, its permissions and the free space.", error.strerror or error, where)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 1
    finally:
        logger.removeHandler(handler)


def _parser(given: Sequence[str]) -> argparse.ArgumentParser:
    """Only the command that is `given` gets its flags, since those need its module."""
    parser = argparse.ArgumentParser(
        prog="kpe",
        description="Keyphrase Lab: extract keyphrases, map a literature search, and probe a model's layers.",
        epilog="kpe COMMAND --help lists a command's flags.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if given[:1] == [name]:
            module = _imported(name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _imported(command: str) -> ModuleType:
    """Imports make many objects and no garbage, so searching them for some only slows the start."""
    gc.disable()
    try:
        return import_module(f"{__name__}.{command}")
    finally:
        gc.freeze()
        gc.enable()


def _discard_output() -> None:
    """Python would try again to write it on leaving."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
