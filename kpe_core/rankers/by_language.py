"""The default method, which gives each document to the model for its language; and what to say when one is named."""

import logging

from kpe_core.encoders import hub
from kpe_core.encoders.devices import pick_device, pick_precision
from kpe_core.errors import loading_a_model
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import Words

_log = logging.getLogger(__name__)


class ByLanguage:
    """Each model is downloaded and loaded when the first document for it comes."""

    def __init__(self, device: str | None, precision: str | None) -> None:
        self._device, self._precision = pick_device(device), pick_precision(precision)
        self._met: set[str] = set()

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """The ranking by `methods.for_language`."""
        method = methods.for_language(methods.DEFAULT, words.language)
        if method not in self._met:
            self._met.add(method)
            if (encoder := methods.encoder_of(method)) and not hub.locate(*encoder):
                told = "The text is in %s, so %s runs. Its encoder, %s (%s MB), is downloaded once."
                _log.warning(told, words.language.name, method, encoder[0], hub.MEGABYTES[encoder[0]])
        with loading_a_model():
            ranker = methods.load_ranker(method, device=self._device, precision=self._precision)
        return ranker.rank(words, first_window=first_window)


def cautions(method: str, language: Language, encoder: str | None = None) -> list[str]:
    """What a user should know of `method`, on `encoder` if they named one, for a text in `language`."""
    if language is ENGLISH or method == methods.DEFAULT:
        return []
    found, said = methods.find(method), []
    if methods.is_english_only(method, encoder):
        remedy = "Expect poor phrases, or choose hypermatch-multilingual"
        remedy += f" or the encoder {hub.MULTILINGUAL}." if "encoder" in found.takes else "."
        said.append(f"The text does not look like English but {language.name}. {found.label} is English only. {remedy}")
    if not (found.checkpoint or found.package):
        said.append(without_tagger(language))
    return said


def without_tagger(language: Language) -> str:
    """How the methods that rank noun phrases find them in `language`."""
    return f"There is no tagger for {language.name}, so the candidates are the runs of words between its stop words."
