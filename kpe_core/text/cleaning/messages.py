"""The furniture of e-mails, transcripts and posts. It is left out only of a text that shows itself to be one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from kpe_core.text.cleaning.edits import PARAGRAPH, TextEdit
from kpe_core.text.cleaning.scanning import has_any


def _at_line_start(pattern: str) -> re.Pattern[str]:
    """Also in a quoted message."""
    return re.compile(rf"^[> \t]{{0,20}}+(?:{pattern})", re.VERBOSE | re.MULTILINE)


_FIELD = r"(?:From|Sent|To|Cc|CC|Bcc|Date|Reply-To|Importance|Attachments|Message-ID|MIME-Version|(?:Content|X)-[\w-]+)"
_NAME = r"[A-Z][\w.'’-]{0,25}"
_PREFIX = r"(?:(?i:re|fwd?|aw):[ ]+|\[EXT(?:ERNAL)?\][ ]*)"
_SUBJECT = rf"Subject:[ ]*{_PREFIX}*"
_REPLY = re.compile(rf"(?:Subject:[ ]*)?{_PREFIX}+")
_FIELDS = _at_line_start(rf"(?:{_FIELD}:.*+\n?[> \t]*+){{1,30}}(?:{_SUBJECT})? | {_SUBJECT}")
_QUOTATION = _at_line_start(
    r"""-{2,}+[ ]?(?i:original|forwarded)[ ](?i:message).* | Begin[ ]forwarded[ ]message:
    | On[ ](?=.{0,150}(?:\d:\d\d|@)).{5,150}(?:\n.{0,80})?wrote:(?=[ \r]*$)"""
)
_GREETING = _at_line_start(
    rf"""(?:Hi|Hello|Hey|Dear|Good[ ](?:morning|afternoon|evening))
    (?:,?[ ](?:{_NAME}|all|team|everyone|both|there|and|or|colleagues|folks)){{0,4}}[,:](?=[ \r]*$)"""
)
# A name, and under it short lines of names and numbers: none has two words in small letters in a row.
_SENDER = rf"""[> ]*+{_NAME}(?:[ ]{_NAME}){{0,3}}[ \r]*+$
    (?:\n[> ]*+(?=[^\sa-z]|\S{{1,70}}\r?$)(?!.{{0,70}}\b[a-z]+[ ][a-z]+\b).{{1,70}}$){{0,6}}"""
_FAREWELL = _at_line_start(
    rf"""(?i: (?P<formal>(?:with[ ])?(?:best|kind|warm|warmest)[ ]regards|(?:yours[ ])?(?:sincerely|faithfully))
       | (?:(?:best|many)[ ])?(?:regards|wishes|thanks)(?:[ ]again|[ ]in[ ]advance)?
       | yours[ ]truly | thank[ ]you | cheers | all[ ]the[ ]best | best(?=,)
    )[,.!]?(?:(?<=,)[ ]{_NAME}(?:[ ]{_NAME})?)?[ \r]*+$ (?:\n\s{{0,3}}{_SENDER})?
    | (?P<formal_mark>--[ ])\r?\n{_SENDER}"""
)
_DEVICE = _at_line_start(
    r"(?:Sent[ ]from[ ]my[ ](?:iPhone|iPad|Samsung|Galaxy|BlackBerry)|Get[ ]Outlook[ ]for)(?:[ ]\w+){0,2}[ \r]*$"
)
_DISCLAIMER = _at_line_start(
    r"""(?:[A-Z][A-Za-z ]{5,25}:[ ])?(?:This|The[ ](?:information|contents?)[ ][a-z ]{2,20}[ ]this)
      [ ](?i:e-?mail|message|communication)(?=.{0,200}(?:\n.{0,200})?(?:confidential|privileged))
      (?=[\s\S]{0,400}(?:attachment|intended|addressee|in[ ]error))
      .{0,1000}(?:\n[ \t]*+\S.{0,300}){0,12}
    | (?:Please[ ]consider[ ]the[ ]environment[ ]before|To[ ]unsubscribe.{0,60}(?:click|visit|send|http)).{0,150}$"""
)
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AP]M)?[\])]?"
_TURN = re.compile(
    rf"^[ \t>-]{{0,4}}(?:{_TIME}[ -]{{1,3}})?\[?(?P<who>{_NAME}(?: {_NAME}| \d\d?(?!:\d)){{0,2}})\]?"
    rf"(?:(?: ?{_TIME})?:(?=\s)|[ \t]{{1,4}}{_TIME}(?=[ \r]*$))",
    re.MULTILINE,
)
_ROLE = re.compile(r"(?i:interviewe[re]|(?:speaker|participant|respondent)[ _]?\d+)")
_SUBTITLE = re.compile(rf"^(?:WEBVTT.*|\n?(?:\d+\r?\n)?{_TIME} --> .*\n?)", re.MULTILINE)
_CUE = re.compile(
    r"[\[(](?i:(?:\w+ )?(?:music|applause|laugh(?:s|ter|ing)|chuckles?|coughs?|sighs?)(?: playing)?|inaudible|"
    r"unintelligible|indistinct|cross-? ?talk|silence|(?:long )?pause|background noise|blank_audio)[ \d:]{0,10}[\])]"
)
_HESITATIONS = "umm?|uh-huh|uh[hm]?|erm|hmm|mhm|mm-hmm|yeah|yep|yup|nah|kinda|sorta|gonna|gotta|wanna|dunno"
# With a capital it may be part of a name, unless a comma follows. In quotation marks it is the subject.
_HESITATION = re.compile(rf"(?<![\w'’‘“\"-])(?:(?:{_HESITATIONS})(?![\w'’-])|(?i:{_HESITATIONS})(?=,))")
_PADDING = re.compile(r"\b(?:[Oo]kay|ok|[Oo]h|[Aa]h|er|[Hh]uh|[Aa]lright|basically|like|you know|I mean|stuff)\b")
_CREDITED_HANDLE = re.compile(r"\b(?:RT|h/t):? @\w{2,30}|\b(?:via|cc):? @\w{2,30}(?=[ \r]*$)", re.MULTILINE)


def mail_furniture(text: str) -> Iterator[TextEdit]:
    """Header fields, greetings, signatures and disclaimers. The subject and any quoted message stay."""
    reply = _REPLY.match(text)
    if "\n" not in text and not reply:
        return
    fields = list(_FIELDS.finditer(text))
    if not any("@" in block[0] or ("From:" in block[0] and "Subject:" in block[0]) for block in fields):
        fields = []  # "From: Lisbon" and "To: Madrid" may be a journey's.
    openings = [*fields, *_QUOTATION.finditer(text)]
    if reply:
        openings.append(reply)
    header_end = fields[-1].end() + 200 if fields else 0
    openings += [line for line in _GREETING.finditer(text) if line.start() <= header_end or openings]
    farewells = [line for line in _FAREWELL.finditer(text) if openings or line["formal"] or line["formal_mark"]]
    disclaimers = _DISCLAIMER.finditer(text, farewells[0].end()) if farewells else ()
    for match in chain(openings, farewells, disclaimers, _DEVICE.finditer(text)):
        yield TextEdit(*match.span(), PARAGRAPH)


def speakers(text: str) -> Iterator[TextEdit]:
    """Who speaks, when, and what else is heard."""
    turns = list(_TURN.finditer(text)) if ":" in text else []
    if not _is_conversation(text, turns):
        turns = [turn for turn in turns if _ROLE.fullmatch(turn["who"])]
    if len(turns) > 1:
        yield from (TextEdit(*turn.span(), PARAGRAPH) for turn in turns)
    if "-->" in text:
        yield from (TextEdit(*match.span(), "") for match in _SUBTITLE.finditer(text))
    # In round brackets and outside a conversation, "(music)" may be an author's example.
    yield from (TextEdit(*cue.span()) for cue in _CUE.finditer(text) if cue[0][0] == "[" or turns)


def _is_conversation(text: str, turns: list[re.Match[str]]) -> bool:
    """The same few names keep opening lines, and unlike the rows of a comparison they talk to each other."""
    counts = Counter(turn["who"] for turn in turns)
    by_the_main_three = sum(count for _, count in counts.most_common(3))
    if len(counts) < 2 or not 1.5 * len(counts) <= len(turns) <= 2 * by_the_main_three:
        return False
    signs = "?" in text, re.search(_TIME, turns[0][0]), re.search(r"\b(?:I|[Ww]e)\b", text), re.search(r"[Yy]ou", text)
    return sum(map(bool, signs)) >= 2


def fillers(text: str) -> Iterator[TextEdit]:
    """Sounds and slurs such as "um" and "gonna"; and in a text that has several, "okay" and "you know" too."""
    if not has_any(text.lower(), "um,", " um ", "uh", "erm,", " erm ", "hmm", "yeah", "yep", "nna ", "nda ", "tta "):
        return
    hesitations = list(_HESITATION.finditer(text))
    if len({word[0].lower() for word in hesitations}) > 1:
        yield from (TextEdit(*word.span()) for word in chain(hesitations, _PADDING.finditer(text)))


def handles(text: str) -> Iterator[TextEdit]:
    """The user whom a post credits, as in "RT @name". Any other "@name" may be what the text is about."""
    if "@" in text:
        yield from (TextEdit(*match.span()) for match in _CREDITED_HANDLE.finditer(text))
