"""Example documents, written for this app. None reports a real study, case or event."""

from importlib.resources import files

_FILES = {"Abstract": "abstract", "News": "news", "Medicine": "medicine", "Law": "law", "Long read": "long"}
_FILES |= {"French": "french", "Chinese": "chinese", "Arabic": "arabic"}


def example_names() -> list[str]:
    """The examples, by the names that the app shows."""
    return list(_FILES)


def example_text(name: str) -> str:
    """An example: its title, an empty line, and its text."""
    return files(__name__).joinpath(f"{_FILES[name]}.txt").read_text(encoding="utf-8").strip()
