"""The default method, which gives each document to the model for its language; and what to say when one is named."""

from kpe_core.encoders import hub
from kpe_core.encoders.devices import pick_device, pick_precision
from kpe_core.errors import loading_a_model
from kpe_core.notices import inform
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import Words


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
            if words.language is not ENGLISH and not hub.locate(hub.MULTILINGUAL):
                size = hub.MEGABYTES[hub.MULTILINGUAL]
                inform(f"The text is in {words.language.name}, so {method} runs. It needs a download of {size} MB.")
        with loading_a_model():
            ranker = methods.load_ranker(method, device=self._device, precision=self._precision)
        return ranker.rank(words, first_window=first_window)


def cautions(method: str, language: Language, encoder: str | None = None) -> list[str]:
    """What a user should know of `method`, on `encoder` if they named one, for a text in `language`."""
    if language is ENGLISH or method == methods.DEFAULT:
        return []
    record, messages = methods.find(method), []
    if methods.is_english_only(method, encoder):
        remedy = "Expect poor phrases, or choose hypermatch-multilingual"
        remedy += f" or the encoder {hub.MULTILINGUAL}." if "encoder" in record.takes else "."
        messages.append(
            f"The text does not look like English but {language.name}. {record.label} is English only. {remedy}"
        )
    if not (record.checkpoint or record.package):
        messages.append(without_tagger(language))
    return messages


def without_tagger(language: Language) -> str:
    """How the methods that rank noun phrases find them in `language`."""
    return f"There is no tagger for {language.name}, so the candidates are the runs of words between its stop words."
