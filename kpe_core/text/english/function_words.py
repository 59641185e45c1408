"""English function words."""

from functools import lru_cache

_CLASSES = {
    "determiners": "a an the this that these those each every either neither some any no all both few more most "
    "other another such own same several",
    "pronouns": "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself "
    "she her hers herself it its itself they them their theirs themselves who whom whose which what whatever "
    "someone something anyone anything everyone everything nobody nothing",
    "prepositions": "about above across after against along among amongst around as at before behind below beneath "
    "beside besides between beyond by despite down during except for from in into of off on onto out over per "
    "since through throughout to toward towards under unlike until up upon versus via vs vs. with within without",
    "conjunctions": "and or but nor so yet if because although though unless whereas whether while than when where "
    "why how whereby wherein",
    "auxiliaries": "am is are was were be been being have has had having do does did doing can cannot could may "
    "might must shall should will would",
    "adverbs": "not also again already just only very too then there here now once further however thus therefore "
    "hence moreover furthermore etc e.g. i.e. et al al.",
    "clitics": "'s 're 've 'll 'd 'm",
}
FUNCTION_WORDS = frozenset(word for words in _CLASSES.values() for word in words.split())
# The stop words of JointGL's released code, as far as they can be tagged as nouns or adjectives.
STOP_WORDS = (FUNCTION_WORDS | set("dmosty") | {"re"}) - {"several", "nothing", "something", "anything", "everything"}
# In capitals these are names far more often than shouting.
_ACRONYMS = frozenset({"IT", "WHO", "US", "AM", "CAN", "ITS", "OR", "ME", "HER", "PER", "VIA", "AS", "ALL", "NO"})
# Nouns after which a single letter is part of the name.
LETTERED = frozenset(
    {"vitamin", "hepatitis", "influenza", "type", "class", "phase", "stage", "grade", "group", "series", "plan", "war"}
    | {"figure", "table", "appendix", "schedule", "exhibit", "annex", "part", "section"}
)


@lru_cache(maxsize=100_000)
def is_function_word(form: str) -> bool:
    """Whether `form` is a function word: "it" and "It" are, "IT" is not."""
    lower = form.lower()
    return (lower in FUNCTION_WORDS and form not in _ACRONYMS) or lower.endswith("n't")
