"""LaTeX inside a text. Its pieces are found here, so that each keeps its place; pylatexenc says what they mean."""

import re
import unicodedata
from collections.abc import Iterator

from kpe_core.documents.readers.exports.latex import converted
from kpe_core.text.cleaning.edits import GAP, PARAGRAPH, TextEdit

_GROUP = r"\{(?:[^{}]|\{[^{}]{0,300}+\}){0,1000}+\}"
_OPTIONS = r"\*?(?:\[[^\[\]]{0,200}+\]){0,2}"
_NO_PROSE = (
    r"[a-z]{0,5}cite[a-z]{0,6}|[a-zC]{0,4}ref|label|url|usepackage|documentclass|includegraphics|input|include|"
    r"bibliography(?:style)?|[vh]space|(?:re)?newcommand|author|affiliation|address|email|thanks|date"
)
_DISPLAYS = r"equation|align|eqnarray|gather|multline|displaymath|tabular|verbatim|tikzpicture"
_PIECE = re.compile(
    rf"""
      (?P<path>(?:\b[A-Za-z]:|%)\\[\w\\.]+\\[\w.]+)
    | (?P<comment>^[ \t]*%.*\n?)
    | (?P<maths>
          \$\$[^$]{{1,2000}}+\$\$ | \$[^$]{{1,400}}+\$(?!\d)
        | \\\((?:[^\\]|\\[^()]){{1,400}}+\\\) | \\\[(?:[^\\]|\\[^\[\]]){{1,2000}}+\\\]
      )
    | (?P<gap>
          \\begin\{{(?:{_DISPLAYS})\*?\}}(?:(?!\\(?:begin|end)\{{(?:{_DISPLAYS}))[\s\S])*+(?:\\end\{{[a-z]+\*?\}})?
        | \\documentclass\[\d+pt\]\{{minimal\}}.{{0,1500}}?\\end\{{document\}}  # How some publishers export a formula.
        | \\begin\{{thebibliography\}}(?:(?!\\end\{{thebibliography)[\s\S])*+
        | \\href{_GROUP} | \\(?:{_NO_PROSE}){_OPTIONS}(?:{_GROUP}{_OPTIONS})+
      )
    | (?P<block>\\(?:begin|end){_GROUP}{_OPTIONS} | \\(?:item|par|maketitle|newline)\b{_OPTIONS} | \\\\(?=\s))
    | (?P<heading>\\(?:(?:sub){{0,2}}section|chapter|paragraph|title|caption|footnote|keywords){_OPTIONS}\{{)
    | (?P<letter>
          \\["'`^~=.](?:\{{\\?[A-Za-z]\}}|\\[ij]\b[ ]?|[A-Za-z])
        | \\[cvuHkr](?:\{{\\?[A-Za-z]\}}|[ ][A-Za-z](?=[a-z}}]))
        | \\(?:AA|aa|AE|ae|OE|oe|[oOlL])[ ](?=[a-z]) | \\[&%$\#_,;/ -]
      )
    | (?P<command>\\(?P<name>[A-Za-z]{{1,30}})(?:\{{\}}|(?P<opens>(?:(?<=text..)[ ]|{_OPTIONS})\{{))?)
    | (?P<brace>[{{}}]) | (?P<tie>(?<=\S)~(?=\S))
    """,
    re.VERBOSE | re.MULTILINE,
)
_SIGNS_OF_MATHS = re.compile(
    r"\\[A-Za-z]|[_^]\{|\w\^|\b[A-Za-z]_\w\b|^.[_^]|^\$(?:[^\s$]{0,2}\w|[A-Za-z][^$]{0,12}[=<>(][^$]*\S)\$$"
)
_PROSE = re.compile(r"(?: [a-z]{2,20}+,?){6}")  # What lies between two dollars that are no pair.
_PROTECTED = re.compile(r"\{[A-Z][\w-]{0,30}\}")  # BibTeX's way to keep capitals: "{B}ayesian".
_DECLARATIONS = frozenset({"em", "it", "bf", "rm", "sc", "tt", "sl", "sf", "noindent", "centering", "small", "large"})


def latex(text: str) -> Iterator[TextEdit]:
    """Commands, maths and accents. Prices, paths and code have dollars, backslashes and braces too, and keep them."""
    if "\\" not in text and "$" not in text and "{" not in text:
        return
    edits: list[TextEdit] = []
    if_latex: list[TextEdit] = []  # What is markup only in the company of other markup.
    closers: list[str] = []
    position = 0
    while piece := _PIECE.search(text, position):
        kind, position = piece.lastgroup, piece.end()
        if kind == "maths" and piece[0][0] == "$" and (_PROSE.search(piece[0]) or not _SIGNS_OF_MATHS.search(piece[0])):
            position = piece.start() + 1 + piece[0].startswith("$$")
        elif kind == "heading" or piece["opens"] or piece[0] == "{":
            closers.append(PARAGRAPH if kind == "heading" else "")
            markup = kind != "brace" or _PROTECTED.match(text, piece.start())
            (edits if markup else if_latex).append(TextEdit(*piece.span(), closers[-1]))
        elif kind in ("brace", "tie", "comment"):
            closer = closers.pop() if kind == "brace" and closers else ""
            if_latex.append(TextEdit(*piece.span(), " " if kind == "tie" else closer))
        elif (meaning := _meaning(piece, text)) is not None:
            edits.append(TextEdit(*piece.span(), meaning))
    if edits:
        yield from edits + if_latex


def _meaning(piece: re.Match[str], text: str) -> str | None:
    kind = piece.lastgroup
    if kind == "maths":
        # Maths is a word only as part of one: "$k$-means", "CO$_2$".
        beside = text[piece.start() - 1 : piece.start()] + text[piece.end() : piece.end() + 1]
        if len(piece[0]) > 40 or not any(character.isalnum() or character == "-" for character in beside):
            return GAP
        plain = re.sub(r"[_^\s]", "", _converted(piece[0]))
        return plain if plain.rstrip("+-").isalnum() or plain in ("+", "-") else GAP
    if kind == "command":
        if piece["name"] in _DECLARATIONS:
            return ""
        if len(piece["name"]) == 1 and piece["name"] not in "oOlL":  # A pattern's \d is no accent.
            return None
        return _converted(f"\\{piece['name']}") or None
    if kind == "letter":
        return _converted(piece[0]) or ("" if piece[0][1] in "/-" else " ")
    return {"gap": GAP, "block": PARAGRAPH}.get(kind or "")


def _converted(source: str) -> str:
    return unicodedata.normalize("NFKC", converted(source)).strip()
