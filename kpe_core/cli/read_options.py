"""The flags that settle what a corpus file leaves open, shared by the commands that read one."""

import argparse
from collections.abc import Callable

from kpe_core.documents.reading import ReadOptions
from kpe_core.errors import KpeError


def add_keep_column(add_argument: Callable[..., object]) -> None:
    """Add the flag that copies columns from the input to the output."""
    help_text = "copy this column of the input; may be repeated"
    add_argument("--keep-column", action="append", default=[], metavar="NAME", help=help_text)


def add_read_options(parser: argparse.ArgumentParser, *, labelled: bool = True) -> None:
    """Add the flags for columns, the sheet and the limit; and for a command that reads labels, those for labels."""
    group = parser.add_argument_group(
        "input", "Columns are recognized by their names. Use these flags to choose others."
    )
    group.add_argument("--text-column", metavar="NAME", help="the column that holds the text")
    for part in ("id", "title", "year"):
        group.add_argument(
            f"--{part}-column", metavar="NAME", help=f"the column that holds the {part}, or '' to read none"
        )
    group.add_argument("--limit", type=int, metavar="N", help="read only the first N documents of the input")
    group.add_argument(
        "--language",
        type=_language,
        default="",
        metavar="L",
        help="the documents' language, such as fr (default: detected for each)",
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet to read from a workbook")
    group.add_argument(
        "--encoding", metavar="NAME", help="the encoding of text files, such as cp1252 (default: detected)"
    )
    if labelled:
        group.add_argument("--keyphrase-column", metavar="NAME", help="the column that holds the labels")
        group.add_argument("--separator", metavar="CHARACTERS", help="what separates the labels in a cell")
    else:
        parser.set_defaults(keyphrase_column=None, separator=None)
    parser.set_defaults(labelled=labelled)


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    """The options that the flags name."""
    return ReadOptions(
        text_column=arguments.text_column,
        keyphrase_column=arguments.keyphrase_column,
        separator=arguments.separator,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        labelled=arguments.labelled,
        id_column=arguments.id_column,
        title_column=arguments.title_column,
        year_column=arguments.year_column,
        keep_all=getattr(arguments, "keep_all", False),
        limit=arguments.limit,
        language=arguments.language,
    )


def _language(given: str) -> str:
    if given in ("", "auto"):
        return ""
    from kpe_core.text.languages import code_of

    try:
        return code_of(given)
    except KpeError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
