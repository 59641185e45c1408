"""Split a text into words that remember where they stood."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate, compress, pairwise

import regex

from kpe_core.documents.document import MAX_CHARACTERS, Document, TaggedSentence
from kpe_core.text.bilingual import other_function_words
from kpe_core.text.cleaning.edits import Omission, Span, merged
from kpe_core.text.cleaning.steps import REPAIRS, STEPS, Steps, clean
from kpe_core.text.detection import language_of
from kpe_core.text.english.function_words import LETTERED, is_function_word
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.scripts import divided, has_unspaced, is_a_pause, takes_no_space
from kpe_core.text.wrapping import HYPHEN_AT_LINE_END, Dehyphenator, deliberate_breaks

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_RUN = rf"[\p{{L}}\p{{N}}](?:[\p{{L}}\p{{N}}\p{{Mn}}\p{{Mc}}{_INVISIBLE}]*[\p{{L}}\p{{N}}\p{{Mn}}\p{{Mc}}])?"
_CLITIC = r"['’](?i:s|re|ve|ll|d|m)\b"
_LETTERED = f"(?i:{'|'.join(sorted(LETTERED))})"  # "Vitamin D." ends a sentence; "John F." does not.
_DOMAINS = r"(?:com|org|edu|gov|net|int|info|(?:co|ac|org|gov)\.uk|de|fr|nl|eu|ch|ca|au|jp|cn)"
_NAME_ENDINGS = "js|NET|Net|net|io|ai|py|com|Com|COM|org"  # "Node.js" and "Amazon.com" are names.
_AFTER_A_DASH = "a|an|and|as|at|but|for|i|if|in|is|it|not|of|or|that|the|this|to|we|which|who|with"
_ABBREVIATIONS = "mrs?|ms|dr|prof|st|jr|sr|gen|sen|rep|gov|lt|col|sgt|rev|mt|vs|fig|eq|cf|inc|corp|ltd|al"
# Spelt like one of those: an acronym among small letters ("in MS."), or milliseconds.
_ENDS_A_SENTENCE = r"(?:\p{Lu}{2,3}\.(?<=\p{Ll}[^\p{L}]{1,3}\p{Lu}{2,3}\.)(?<!(?:INC|LTD|FIG)\.)|ms\.(?<=\d[ ]ms\.))"
# Every repeat that can fail after matching is bounded, which keeps the scan linear on hostile text.
_TOKEN = rf"""
      (?P<word>[A-Za-z]++(?=[ ,]))  # Most words, which none of the forms below could make longer.
    | (?P<address>
          (?i:[a-z][a-z0-9]{{1,7}}+://|www\.|doi:10\.|mailto:)[^\s<>"]*[^\s<>".,;:!?)\]'’”]
        | [\w.+-]{{1,64}}+@[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+)+
        | (?:[a-zA-Z0-9-]{{1,63}}+\.){{1,4}}+(?!(?i:js|py|net)/[A-Z])(?<=[a-zA-Z]\w\.)[a-z]{{2,4}}/[^\s<>"]*[\w/]
        | (?!(?:asp|ado|vb)\.net\b)(?:[a-z0-9-]{{1,63}}+\.){{1,4}}{_DOMAINS}\b(?:/[^\s<>"]*[\w/])?
        | \+?(?:\(\d{{1,4}}\)[ ]?|\d{{1,4}}[ .-]){{2,5}}\d{{3,4}}\b(?!-)
      )
    | (?P<picture>\x1b\[[0-9;]{{0,20}}[A-Za-z]|[0-9\#*]\ufe0f?\u20e3)
    | (?P<word>
          (?:\p{{L}}\.){{2,8}}(?!\w)(?:-{_RUN})*
        | (?!{_ENDS_A_SENTENCE})(?i:{_ABBREVIATIONS})\.(?=[ ,\r\n])
        | (?<=(?:^|\s))\p{{Lu}}\.(?=\s+(?:coli|elegans|aureus|pylori|difficile)\b)
        | \p{{Lu}}\.(?=\s+\p{{Lu}}\p{{Ll}})(?<=\b(?!{_LETTERED}\b)\p{{Lu}}\p{{Ll}}{{1,12}}\s{{1,2}}..)
        | (?<=[\p{{L}}\p{{N}}.]){_CLITIC}
        | (?:(?<![\w.])\.(?=NET\b|Net\b))?
          {_RUN}
          (?: (?:\+\+|(?<=\b\p{{L}})\#)(?![\p{{L}}+])\d*+
            | (?: {HYPHEN_AT_LINE_END} | [-‐‑_]
                | (?!{_CLITIC})['’]
                | (?<=\p{{Lu}})[&/](?=\p{{Lu}}++\b)
                | (?<=\d)[.,:](?=\d)
                | \.(?=(?:{_NAME_ENDINGS})\b)
                | (?<=\p{{L}})–(?=\p{{L}})(?!(?i:{_AFTER_A_DASH})\b)
              ){_RUN}
          )*
      )
    | (?P<mark>\.\.\.|--+|``|''|[\p{{P}}\p{{Sm}}\p{{Sc}}`^])
    | (?P<picture>[^\s\p{{M}}\p{{Cf}}])
    """
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_AS_READ = str.maketrans(_LIGATURES | {ord(character): "" for character in _INVISIBLE})
_JOINING = regex.compile(r"(?<=[\u0600-\u06ff\u0900-\u0dff])([\u200c\u200d])")  # Persian and Indic spelling needs them.
_AS_TYPED = str.maketrans("‘’‚“”„‐‑", "'''\"\"\"--")
# Written with letters or in one piece, but no part of any phrase: 1e-5, 12:30pm, 0x1F and telephone numbers.
_FIGURE = regex.compile(r"[\d.]+[eE]-?\d+|\d\d?:\d\d[\w:]*|0x[0-9a-fA-F]+|\d{6,}|\d{3}-\d{4}|1-8\d\d-[\w-]+")
_TECHNICAL_NAME = regex.compile(rf"\p{{L}}+(?:\+\+|\#)\d*|\w*\.(?:{_NAME_ENDINGS})|\p{{Lu}}+-?\d+\p{{Lu}}*")
_CLOSERS = frozenset({'"', "'", "''", ")", "]"})
_OTHER_CLOSERS = _CLOSERS | set("»」』》")
_STOPS = frozenset(".!?。")
_OTHER_STOPS = _STOPS | set("؟۔।॥։።។။")
_NAMES_LIKE_PRONOUNS = frozenset({"WHO", "IT", "US", "AI"})
_LONGEST_TERM = 80
_PLAIN_WORD = rf"[A-Za-z]{{1,{_LONGEST_TERM}}}+(?=[ ,])"
_PLAIN_RUN = rf"(?P<first>{_PLAIN_WORD})[ ](?P<following>{_PLAIN_WORD}(?:[ ]{_PLAIN_WORD}){{0,100}}+)"


@dataclass(frozen=True)
class Words:
    """The words and punctuation of a document. Every tuple has one entry a word.

    `forms` are what a model reads (NFKC, straight quotes) and `surfaces` what a person is shown.
    `spans` count characters of `text`. `in_phrase` is false for punctuation and addresses, and
    `continues` is false where no phrase may run on from the word before. `omissions` has the spans of `text` that
    cleaning found not to be the document's own prose, if it was `cleaned`. `misread` is the text's true language, where
    an English model reads it as English.
    """

    text: str
    forms: tuple[str, ...]
    surfaces: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]
    in_phrase: tuple[bool, ...]
    continues: tuple[bool, ...]
    sentence_starts: tuple[int, ...]
    given_tags: tuple[str, ...] | None = None
    omissions: tuple[Omission, ...] = ()
    language: Language = ENGLISH
    cleaned: bool = field(default=False, compare=False)
    misread: Language | None = None

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def left_out(self) -> tuple[Span, ...]:
        """The spans of the `omissions`."""
        return tuple((start, end) for start, end, _ in self.omissions)

    @cached_property
    def sentences(self) -> tuple[tuple[int, int], ...]:
        """The (first word, word after the last) of each sentence."""
        return tuple(pairwise((*self.sentence_starts, len(self))))

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """Penn tags: the corpus's own, or else the language's tagger's. With none, all but stop words are nouns."""
        if self.given_tags is not None:
            return self.given_tags
        if self.language.tag is None:
            return tuple(
                "NN" if usable and not self.language.is_function_word(form) else "X"
                for form, usable in zip(self.forms, self.in_phrase, strict=True)
            )
        tags = self.language.tag([self.forms[start:end] for start, end in self.sentences])
        return tuple(
            "NNP" if not self.forms[index].islower() and tag[:2] != "NN" and self._is_name(index) else tag
            for index, tag in enumerate(tags)
        )

    def _is_name(self, index: int) -> bool:
        """Names that the tagger takes for pronouns, numbers or symbols: "WHO" in small letters' company, "C++11"."""
        form = self.forms[index]
        if form in _NAMES_LIKE_PRONOUNS:
            return any(word.islower() for word in self.forms[max(0, index - 2) : index + 3])
        return self.in_phrase[index] and not form.isalpha() and bool(_TECHNICAL_NAME.fullmatch(form))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The characters of words `start` to `end` (exclusive)."""
        return self.spans[start][0], self.spans[end - 1][1]

    def phrase(self, start: int, end: int) -> str:
        """Words `start` to `end` as written, with line breaks, hyphenation and ligatures undone."""
        parts = [self.surfaces[start]]
        for index in range(start + 1, end):
            touching = self.spans[index - 1][1] == self.spans[index][0]
            surface = self.surfaces[index]
            parts.append(surface if touching or takes_no_space(parts[-1][-1:] + surface[:1]) else " " + surface)
        return "".join(parts)

    def first(self, count: int) -> "Words":
        """Only the first `count` words."""
        return replace(
            self,
            forms=self.forms[:count],
            surfaces=self.surfaces[:count],
            spans=self.spans[:count],
            in_phrase=self.in_phrase[:count],
            continues=self.continues[:count],
            sentence_starts=tuple(start for start in self.sentence_starts if start < count),
            given_tags=None if self.given_tags is None else self.given_tags[:count],
        )

    def in_english(self) -> "Words":
        """The same stretch of text as an English model reads it."""
        if self.language is ENGLISH:
            return self
        whole = words_of(Document(text=self.text[:MAX_CHARACTERS], keep_all=not self.cleaned, language=ENGLISH.code))
        count = bisect_left(whole.spans, (self.spans[-1][1], 0)) if len(self) else 0
        return replace(whole.first(count), misread=self.language)


def words_of(document: Document) -> Words:
    """The words of a document's own prose, with spans in the text as given. A pretagged document has its own."""
    if document.tagged is not None:
        return _pretagged(document.text, document.tagged)
    text, language = document.full_text, language_of(document)
    words = split_words(text, language) if document.keep_all else _cleaned_words(text, language, STEPS)
    if words.omissions and not any(form[0].isalpha() for form in compress(words.forms, words.in_phrase)):
        # Boilerplate stands beside prose. Where there is nothing else, it is the text that the user wants ranked.
        words = _cleaned_words(text, language, REPAIRS)
    return _outside_phrases(words, other_function_words(words.forms, words.sentences, language))


def _cleaned_words(text: str, language: Language, steps: Steps) -> Words:
    cleaned = clean(text, steps)
    words = replace(split_words(cleaned.text, language), cleaned=True)
    if cleaned.text != text:
        words = replace(words, text=text, spans=_touching_as_before(words, cleaned.as_given(words.spans)))
    return _without(words, merged(cleaned.omissions)) if cleaned.omissions else words


def _touching_as_before(words: Words, spans: Sequence[Span]) -> tuple[Span, ...]:
    """`spans`, with a mark stretched over any markup that alone parts it from its neighbour: "CD8<sup>+"."""
    stretched = list(spans)
    for index, (before, span) in enumerate(pairwise(words.spans), 1):
        if before[1] == span[0] and stretched[index - 1][1] != stretched[index][0]:
            if words.in_phrase[index]:
                stretched[index - 1] = stretched[index - 1][0], stretched[index][0]
            else:
                stretched[index] = stretched[index - 1][1], stretched[index][1]
    return tuple(stretched)


def _without(words: Words, omissions: tuple[Omission, ...]) -> Words:
    """`words`, of which none that lies within one of `omissions` can be in a phrase."""
    places = []
    for start, end, _ in omissions:
        index = bisect_left(words.spans, (start, start))
        while index < len(words) and words.spans[index][1] <= end:
            places.append(index)
            index += 1
    return replace(_outside_phrases(words, places), omissions=omissions)


def _outside_phrases(words: Words, places: Sequence[int]) -> Words:
    if not places:
        return words
    in_phrase, continues = list(words.in_phrase), [*words.continues, False]
    for place in places:
        in_phrase[place] = continues[place] = continues[place + 1] = False
    return replace(words, in_phrase=tuple(in_phrase), continues=tuple(continues[:-1]))


def split_words(text: str, language: Language = ENGLISH) -> Words:
    """Split `text` into words, punctuation and sentences."""
    dehyphenate = Dehyphenator(text)
    line_breaks = iter(deliberate_breaks(text))
    next_break = next(line_breaks, len(text))
    forms: list[str] = []
    surfaces: list[str] = []
    spans: list[tuple[int, int]] = []
    in_phrase: list[bool] = []
    continues: list[bool] = []
    sentence_starts: list[int] = []
    after_picture = after_stop = False
    english = language is ENGLISH
    stops, closers = (_STOPS, _CLOSERS) if english else (_OTHER_STOPS, _OTHER_CLOSERS)
    for kind, (start, end), token in _tokens(dehyphenate.unflattened(), language):
        if kind == "following":  # Plain words that follow a plain word, so that none of the rules below applies.
            run = token.split(" ")
            edges = list(accumulate((len(word) + 1 for word in run), initial=start))
            forms += run
            surfaces += run
            spans += [(first, after - 1) for first, after in pairwise(edges)]
            in_phrase += [True] * len(run)
            continues += [True] * len(run)
            continue
        if kind == "picture":  # An emoji or a control character: the models never see it, but it ends a phrase.
            after_picture = True
            continue
        surface, form = _spell(dehyphenate(token))
        new_line = False
        while next_break < start:
            new_line, next_break = True, next(line_breaks, len(text))
        closing = bool(spans) and spans[-1][1] == start and kind == "mark" and (form in closers or form in ".!?")
        opens = not forms or new_line or (after_stop and not closing)
        if english:
            opens = opens or _opens_after_abbreviation(forms[-1], form)
        else:
            opens = opens or (text[start - 1] == " " and bool(is_a_pause(forms[-1][-1] + form[0])))
        if opens:
            sentence_starts.append(len(forms))
        after_stop = (kind == "mark" and form in stops) or (after_stop and closing)
        usable = kind == "word" and len(form) <= _LONGEST_TERM and not (form[0].isdigit() and _FIGURE.fullmatch(form))
        continues.append(usable and not opens and not after_picture and in_phrase[-1])
        in_phrase.append(usable)
        forms.append(form)
        surfaces.append(surface)
        spans.append((start, end))
        after_picture = False
    columns = tuple(forms), tuple(surfaces), tuple(spans), tuple(in_phrase), tuple(continues), tuple(sentence_starts)
    return Words(text, *columns, language=language)


def _tokens(text: str, language: Language) -> Iterator[tuple[str | None, Span, str]]:
    """Each token's kind, span and characters."""
    divides = language is not ENGLISH and has_unspaced(text)
    for match in _pattern(language).finditer(text, concurrent=False):  # Else each token gives up the GIL.
        token = match[0]
        if match.lastgroup == "following":
            yield "word", match.span("first"), match["first"]
            yield "following", match.span("following"), match["following"]
        elif divides and match.lastgroup == "word" and has_unspaced(token):
            first = match.start()
            yield from (("word", (first + start, first + end), token[start:end]) for start, end in divided(token))
        else:
            yield match.lastgroup, match.span(), token


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.VERBOSE)


def _pattern(language: Language) -> regex.Pattern[str]:
    if language is ENGLISH:
        return _compiled(f"{_PLAIN_RUN} | {_TOKEN}")
    return _compiled(f"(?P<word>{language.word}) | {_TOKEN}" if language.word else _TOKEN)


def _spell(token: str) -> tuple[str, str]:
    """A token's surface and form."""
    if token.isascii():
        return token, '"' if token in ("``", "''") else token
    parts = _JOINING.split(token)
    parts[::2] = (part.translate(_AS_READ) for part in parts[::2])
    surface = unicodedata.normalize("NFC", "".join(parts))
    readable = surface.encode(errors="replace").decode()  # A lone surrogate would stop the tokenizer.
    form = unicodedata.normalize("NFKC", readable).translate(_AS_TYPED)
    return surface, form.replace("–", "-") if len(form) > 1 else form


def _opens_after_abbreviation(previous: str, form: str) -> bool:
    """Whether the stop of "U.S." or "Inc." also ends the sentence: only a capitalized function word shows it."""
    return previous[-1] == "." and len(previous) > 1 and form.istitle() and is_function_word(form)


def _pretagged(text: str, sentences: tuple[TaggedSentence, ...]) -> Words:
    """As in JointGL's released code, only punctuation ends a phrase: a title runs on into the first sentence."""
    forms = tuple(word for sentence in sentences for word, _ in sentence)
    tags = tuple(tag for sentence in sentences for _, tag in sentence)
    starts = tuple(accumulate((len(sentence) for sentence in sentences if sentence), initial=0))[:-1]
    in_phrase = tuple(tag[:1].isalpha() for tag in tags)
    continues = tuple(index > 0 and in_phrase[index - 1] and usable for index, usable in enumerate(in_phrase))
    return Words(text, forms, forms, tuple(_spaced(forms)), in_phrase, continues, starts, tags)


def _spaced(forms: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    start = 0
    for form in forms:
        yield start, start + len(form)
        start += len(form) + 1
