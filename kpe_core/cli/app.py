"""``kpe app``: serve the Streamlit app."""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from kpe_core.errors import KpeError
from kpe_core.output import shell
from kpe_core.storage.cache import CLASSROOM_VARIABLE
from kpe_core.workspace import visitors

_LOOPBACK = "127.0.0.1"
_EVERY_INTERFACE = "0.0.0.0"
_CLASSROOM_FLAGS = ("address", "public_url", "join_code", "no_join_code")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    group = parser.add_argument_group("serving a classroom")
    group.add_argument(
        "--classroom",
        action="store_true",
        help="serve everyone who has the printed link; each visitor gets a private workspace, Train is off, and nobody "
        "can name a path or a model",
    )
    group.add_argument(
        "--collection",
        type=Path,
        metavar="F",
        help="a file of documents, or a zip of several, that the Map and Learn pages offer to every visitor",
    )
    group.add_argument("--address", help="the address to listen on (default: every interface)")
    group.add_argument("--public-url", metavar="URL", help="the address that visitors open, such as a proxy's")
    codes = group.add_mutually_exclusive_group()
    codes.add_argument(
        "--join-code",
        metavar="CODE",
        help="the code in the link (default: a random one, which is reused at the next start)",
    )
    codes.add_argument("--no-join-code", action="store_true", help="let in anyone who can reach the port")
    group.add_argument(
        "--keep-hours",
        type=float,
        metavar="H",
        help=f"delete a visitor's work this many hours after their last click (default: {visitors.CLASSROOM_HOURS})",
    )
    group.add_argument(
        "--delete-visitors", action="store_true", help="delete all visitors' work and the stored join code, and exit"
    )


def run(arguments: argparse.Namespace) -> int:
    """Become the server, so that whatever stops this process stops the app."""
    if arguments.delete_visitors:
        print(f"Visitors whose work was deleted: {visitors.erase_all()}. The next classroom has a new join code.")
        return 0
    _check(arguments)
    environment = {
        **os.environ,
        CLASSROOM_VARIABLE: "1" if arguments.classroom else "",
        visitors.HOURS_VARIABLE: str(arguments.keep_hours or ""),
        "KPE_CLASS_COLLECTION": str(arguments.collection.resolve()) if arguments.collection else "",
        "KPE_LAUNCH": json.dumps(_launch(arguments)),
    }
    # -P keeps the working directory off sys.path, where a file such as streamlit.py would be run.
    command = [sys.executable, "-P", "-c", "from kpe_core.ui.server import serve; serve()"]
    if shell.WINDOWS:  # There, exec would return to the prompt and leave the server behind.
        return subprocess.call(command, env=environment)
    return os.execve(sys.executable, command, environment)


def _check(arguments: argparse.Namespace) -> None:
    for name in _CLASSROOM_FLAGS:
        if getattr(arguments, name) and not arguments.classroom:
            raise KpeError(
                f"--{name.replace('_', '-')} is for serving others. Add --classroom, which keeps them apart."
            )
    if arguments.keep_hours is not None and not (arguments.classroom and arguments.keep_hours > 0):
        raise KpeError("--keep-hours takes a number above 0, and goes with --classroom.")
    if arguments.collection and not arguments.collection.is_file():
        raise KpeError(f"There is no file {arguments.collection}. Give --collection a file of documents, or a zip.")
    if arguments.port is not None and not 0 < arguments.port < 65536:
        raise KpeError(f"There is no port {arguments.port}. Choose one from 1 to 65535.")
    if arguments.join_code is not None and not re.fullmatch(r"[A-Za-z0-9-]{8,64}", arguments.join_code):
        raise KpeError("A join code has 8 to 64 letters, digits or hyphens. Choose another, or leave the flag out.")
    if arguments.public_url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?/?", arguments.public_url):
        raise KpeError("--public-url takes a scheme and a name with no path, such as https://lab.example.org.")


def _launch(arguments: argparse.Namespace) -> dict[str, object]:
    """Streamlit reads its other settings from beside ``app.py``. These outrank them and any STREAMLIT_ variable."""
    address = arguments.address or (_EVERY_INTERFACE if arguments.classroom else _LOOPBACK)
    public_name = socket.gethostname() if address in (_EVERY_INTERFACE, "::") else address
    settings: dict[str, object] = {
        "server.address": address,
        "server.headless": True,
        "browser.serverAddress": urlsplit(arguments.public_url or "").hostname or public_name.lower(),
        "browser.gatherUsageStats": False,
        "logger.hideWelcomeMessage": True,  # It would print a link without the join code.
    }
    if arguments.port is not None:
        settings["server.port"] = arguments.port
    join_code = ""
    if arguments.classroom:
        settings |= {"server.allowedHosts": ["*"], "client.showErrorDetails": "none"}
        if not arguments.no_join_code:
            join_code = arguments.join_code or visitors.kept_join_code()
    return {
        "settings": settings,
        "join_code": join_code,
        "public_url": (arguments.public_url or "").rstrip("/"),
        "open_browser": not (arguments.no_browser or arguments.classroom),
    }
