"""The layer paper's Table 1 (Song, Feng and Jing): F1@5, F1@10 and F1@15 of BERT under the ``jointgl`` protocol."""

from kpe_core.encoders import hub
from kpe_core.probing.mixes import PRESETS
from kpe_core.probing.settings import SweepSettings

Figures = tuple[float, float, float]
_PAPER_CORPORA = {"inspec": "inspec", "inspec-pretagged": "inspec", "duc2001": "duc2001", "semeval2010": "semeval2010"}
_COLUMNS = ("duc2001", "inspec", "semeval2010")
_TABLE: dict[str, tuple[Figures, Figures, Figures]] = {
    "layer 12": ((28.62, 35.52, 36.29), (32.61, 40.17, 41.09), (13.02, 19.35, 21.72)),
    "layer 1": ((22.88, 29.51, 33.34), (31.91, 39.81, 41.57), (10.76, 17.46, 20.38)),
    "sum 1-4": ((23.60, 30.44, 33.78), (32.06, 40.33, 41.64), (11.63, 17.73, 20.28)),
    "sum 5-8": ((25.96, 32.53, 34.94), (30.60, 39.81, 40.92), (13.00, 19.31, 21.36)),
    "sum 9-12": ((24.31, 28.26, 29.94), (27.25, 34.71, 37.56), (10.66, 15.64, 17.69)),
    "sum 1-12": ((25.57, 32.03, 34.09), (30.22, 39.25, 40.43), (11.98, 17.67, 20.57)),
    "selective": ((28.92, 35.71, 36.54), (32.40, 40.71, 41.92), (13.25, 19.93, 22.23)),
    "TF-IDF": ((9.21, 10.63, 11.06), (11.28, 13.88, 13.83), (2.81, 3.48, 3.91)),
}


def paper_corpus(data: str) -> str | None:
    """Which of the paper's three test sets `data` names, if any."""
    return _PAPER_CORPORA.get(data)


def published(settings: SweepSettings, protocol: str, transform: str) -> dict[str, Figures]:
    """The paper's figures by row, where they are comparable: its encoder, test set and protocol, with no transform."""
    named = paper_corpus(settings.data)
    if not named or settings.reading.limit or (settings.encoder, protocol, transform) != (hub.BERT, "jointgl", "none"):
        return {}
    names = {"selective": PRESETS[named].name}
    return {names.get(row, row): columns[_COLUMNS.index(named)] for row, columns in _TABLE.items()}
