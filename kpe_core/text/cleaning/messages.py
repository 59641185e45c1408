"""The furniture of e-mails, transcripts and posts."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import has_any

_FIELD = r"(?:From|Sent|To|Cc|CC|Bcc|Date|Reply-To|Importance|Attachments|Message-ID|MIME-Version|(?:Content|X)-[\w-]+)"
_NAME = r"[A-Z][\w.'’-]{0,25}"
_HEADER = rf"""
      (?:{_FIELD}:.*+\n[> \t]*+){{1,30}}(?:{_FIELD}:.*|(?=Subject:)) | {_FIELD}:.{{0,200}}(?:@|\d:\d\d).*
    | (?:Subject:[ ]*|(?=(?i:re|fwd?|aw):[ ]))(?:(?i:re|fwd?|aw):[ ]*|\[EXT(?:ERNAL)?\][ ]*)*
    | -{{2,}}+[ ]?(?i:original|forwarded)[ ].* | Begin[ ]forwarded[ ]message:
    | On[ ](?=.{{0,40}}\d).{{5,150}}(?:\n.{{0,80}})?wrote:(?=[ \r]*$)"""
_GREETING = rf"""(?:Hi|Hello|Hey|Dear|Good[ ](?:morning|afternoon|evening))
    (?:,?[ ](?:{_NAME}|all|team|everyone|both|there|and|or|colleagues|folks)){{0,4}}(?:[,!:]|(?=[ \r]*$))"""
# A farewell, then perhaps a name, and under that short lines that are no sentences.
_SIGNATURE = rf"""
    (?i: (?:with[ ])?(?:(?:best|kind|warm|warmest|many)[ ])?(?:regards|wishes|thanks)(?:[ ]again|[ ]in[ ]advance)?
       | (?:yours[ ])?(?:sincerely|faithfully|truly) | thank[ ]you | cheers | all[ ]the[ ]best | best(?=,)
    )[,.!]?(?:(?<=,)[ ]{_NAME}(?:[ ]{_NAME})?)?[ \r]*+$
    (?: \n\s{{0,3}}[> ]*+{_NAME}(?:[ ]{_NAME}){{0,3}}[ \r]*+$
        (?:\n[> ]*+(?=\S).{{1,70}}(?<![a-z][.?!])(?<![a-z][.?!]\r)$){{0,6}}
    )?"""
_FOOTER = r"""
      (?:Sent[ ](?:from|via|with)[ ](?:my|Mail|Outlook|Yahoo|Gmail|Proton)|Get[ ]Outlook[ ]for).{0,50}$
    | (?:[A-Z][A-Za-z ]{5,25}:[ ])?(?:This|The[ ](?:information|contents?)[ ][a-z ]{2,20}[ ]this)
      [ ](?i:e-?mail|message|communication)
      (?=.{0,200}(?:\n.{0,200})?(?:confidential|intended[ ](?:solely|only|recipient)|privileged))
      .{0,1000}(?:\n[ \t]*+\S.{0,300}){0,12}
    | --[ ]?\r?\n[A-Z][\w.'’-]{0,25}[ ][A-Z].{0,60}(?:\n[ \t]*+\S.{0,70}(?<![a-z][.?!])$){0,6}
    | (?:CAUTION:[ ]This[ ]e-?mail|Please[ ]consider[ ]the[ ]environment[ ]before|To[ ]unsubscribe).{0,300}"""
_MAIL = re.compile(rf"^[> \t]{{0,20}}+(?:{_HEADER}|{_GREETING}|{_SIGNATURE}|{_FOOTER})", re.VERBOSE | re.MULTILINE)
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AP]M)?[\])]?"
_TURN = re.compile(
    rf"^[ \t>-]{{0,4}}(?:{_TIME}[ -]{{1,3}})?\[?(?P<who>{_NAME}(?: {_NAME}| \d\d?(?!:\d)){{0,2}})\]?"
    rf"(?:(?: ?{_TIME})?:(?=\s)|[ \t]{{1,4}}{_TIME}(?=[ \r]*$))",
    re.MULTILINE,
)
_ROLE = re.compile(r"(?i:speaker|interviewe[re]|participant|moderator|respondent|host|guest)(?:[ _]?\d+| [A-Z])?")
_NUMBERED_SPEAKER = re.compile(r"S(?:PEAKER[ _]\d\d?\b|peaker \d\d?(?=:))")
_SUBTITLE = re.compile(rf"^(?:WEBVTT.*|\n?(?:\d+\r?\n)?{_TIME} --> .*\n?)", re.MULTILINE)
_CUE = re.compile(
    r"[\[(](?i:(?:\w+ )?(?:music|applause|laugh(?:s|ter|ing)|chuckles?|coughs?|sighs?)(?: playing)?|inaudible|"
    r"unintelligible|indistinct|cross-? ?talk|silence|(?:long )?pause|background noise|blank_audio)[ \d:]{0,10}[\])]"
)
_HESITATIONS = frozenset(
    {"um", "umm", "uh", "uhh", "uhm", "erm", "hmm", "mhm", "mm-hmm", "uh-huh", "yeah", "yep", "yup", "nah"}
    | {"kinda", "sorta", "gonna", "gotta", "wanna", "dunno"}
)
_WORD = re.compile(r"(?<![\w'’-])[A-Za-z][a-z-]{1,7}(?![\w'’])")
_PADDING = re.compile(
    r"\b(?:[Oo]kay|OK|ok|[Oo]h|[Aa]h|[Ee]r|[Hh]uh|mm|[Aa]lright|basically|like|you know|I mean|stuff)\b"
)
_HANDLE = re.compile(r"(?:\b(?:RT|MT|cc|CC|via|h/t):? )?(?<![\w.@])@[A-Za-z_]\w{1,29}(?![\w(])")


def mail_furniture(text: str) -> Iterator[TextEdit]:
    """Header fields, greetings, signatures and disclaimers. The subject and any quoted message stay."""
    yield from (TextEdit(*match.span(), PARAGRAPH) for match in _MAIL.finditer(text))


def speakers(text: str) -> Iterator[TextEdit]:
    """Who speaks, when, and what else is heard. A name is a speaker's if the same few keep opening lines."""
    turns = list(_TURN.finditer(text)) if ":" in text else []
    counts = Counter(turn["who"] for turn in turns)
    by_the_main_three = sum(count for _, count in counts.most_common(3))
    conversation = len(counts) > 1 and 1.5 * len(counts) <= len(turns) <= 2 * by_the_main_three
    yield from (TextEdit(*turn.span(), PARAGRAPH) for turn in turns if conversation or _ROLE.fullmatch(turn["who"]))
    yield from (TextEdit(*match.span(), PARAGRAPH) for match in _NUMBERED_SPEAKER.finditer(text))
    if "-->" in text:
        yield from (TextEdit(*match.span(), "") for match in _SUBTITLE.finditer(text))
    # In round brackets, "(music)" may be an author's example.
    yield from (
        TextEdit(*cue.span()) for cue in _CUE.finditer(text) if cue[0][0] == "[" or "music" not in cue[0] or turns
    )


def fillers(text: str) -> Iterator[TextEdit]:
    """Sounds and slurs such as "um" and "gonna"; and in a text that has several, "okay" and "you know" too."""
    if not has_any(
        f" {text}".lower(), " um", "\num", "uh", " erm", "hm ", "hmm", "yeah", "yep", "nna ", "nda ", "tta "
    ):
        return
    found = [word for word in _WORD.finditer(text) if word[0].lower() in _HESITATIONS]
    if len({word[0].lower() for word in found}) > 1:
        yield from (TextEdit(*word.span()) for word in chain(found, _PADDING.finditer(text)))
    elif " the " in text:  # "um" is also Portuguese and German, and "Um" and "Gonna" are in names.
        yield from (TextEdit(*word.span()) for word in found if word[0].islower())


def handles(text: str) -> Iterator[TextEdit]:
    """Users' names, as in "RT @name". In a text about code, "@Override" is a term."""
    if "@" in text and not re.search("annotation|decorator|directive", text):
        yield from (TextEdit(*match.span()) for match in _HANDLE.finditer(text))
