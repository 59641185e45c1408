"""``kpe app``: serve the Streamlit app."""

import argparse
import os
import socket
import subprocess
import sys

from kpe_core.errors import KpeError
from kpe_core.output import shell
from kpe_core.storage.cache import CLASSROOM_VARIABLE
from kpe_core.storage.files import app_folder
from kpe_core.workspace.visitors import CLASSROOM_HOURS, HOURS_VARIABLE

_LOOPBACK = "127.0.0.1"
_EVERY_INTERFACE = "0.0.0.0"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--classroom",
        action="store_true",
        help="serve others: each visitor's work is their own, Train is off, and nobody can name a path or a model",
    )
    parser.add_argument("--address", help="with --classroom, the address to listen on (default: every interface)")
    parser.add_argument(
        "--keep-hours",
        type=float,
        metavar="H",
        help=f"with --classroom, how long after a last visit the visitor's work is kept (default: {CLASSROOM_HOURS})",
    )


def run(arguments: argparse.Namespace) -> int:
    """Become the server, so that whatever stops this process stops the app."""
    command, environment = server_command(arguments)
    if shell.WINDOWS:  # There, exec would return to the prompt and leave the server behind.
        return subprocess.call(command, env=environment)
    return os.execve(sys.executable, command, environment)


def server_command(arguments: argparse.Namespace) -> tuple[list[str], dict[str, str]]:
    """The server's command line and environment. Streamlit reads the other settings from beside ``app.py``."""
    if arguments.address and not arguments.classroom:
        raise KpeError("--address would let others read this computer's files and runs. Add --classroom to serve them.")
    if arguments.keep_hours is not None and not (arguments.classroom and arguments.keep_hours > 0):
        raise KpeError("--keep-hours takes a number above 0, and goes with --classroom.")
    address = arguments.address or (_EVERY_INTERFACE if arguments.classroom else _LOOPBACK)
    # Flags outrank a user's STREAMLIT_ variables, which outrank config.toml.
    settings = {"server.address": address, "browser.gatherUsageStats": "false"}
    if arguments.port is not None:
        if not 0 < arguments.port < 65536:
            raise KpeError(f"There is no port {arguments.port}. Choose one from 1 to 65535.")
        settings["server.port"] = str(arguments.port)
    if arguments.no_browser or arguments.classroom:
        settings["server.headless"] = "true"
    if arguments.classroom:
        settings |= {
            "server.allowedHosts": "*",
            "client.showErrorDetails": "none",
            # Given a name to print, Streamlit does not ask an outside service for this computer's public address.
            "browser.serverAddress": arguments.address or socket.gethostname(),
        }
    script = app_folder() / "app.py"
    # -P keeps the working directory off sys.path, where a file such as streamlit.py would be run.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(script)]
    command += [f"--{name}={value}" for name, value in settings.items()]
    ours = {CLASSROOM_VARIABLE: "1" if arguments.classroom else "", HOURS_VARIABLE: str(arguments.keep_hours or "")}
    return command, {**os.environ, **ours}
