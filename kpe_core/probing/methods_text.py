"""A run's methods, as a paragraph for a paper."""

from kpe_core.evaluation.protocols import Protocol
from kpe_core.probing.heads import CHOSEN_BY, Heads
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.run import FOLDS
from kpe_core.probing.scorers import JOINTGL, PROBE, described
from kpe_core.probing.settings import OUTLIERS, Transform

_PROTOCOLS: dict[Protocol, str] = {
    "standard": "Repeated predictions were removed, and all gold keyphrases counted, whether in the text or not.",
    "jointgl": "As in JointGL's released code, each repeated prediction counted, and so did all gold keyphrases.",
    "present": "Repeated predictions were removed, only gold in the text counted, and precision divided by k.",
}
_TRANSFORMS: dict[Transform, str] = {
    "none": "",
    "centre": "Each dimension was centred on its mean over the corpus's words.",
    "standardize": "Each dimension was standardized over the corpus's words.",
    "drop-outliers": f"The {OUTLIERS} dimensions with the largest root mean square in the corpus were set to 0.",
}


def methods_text(report: SweepReport, measure: str) -> str:
    """All that a reader needs to know of how the figures were made."""
    header = report.run.header
    settings, graph = header.settings, header.settings.graph
    read = "Only a document's first window was read." if settings.first_window else "Documents were read whole."
    stemmers = header.versions.get("stemmers")
    sentences = [
        f"We probed layers 0 (the embeddings) to {report.run.last} of {settings.encoder} (weights "
        f"{header.versions['encoder'][:12]}) on {len(report.ids):,} documents of {settings.data}. {read}",
        "Candidates were the longest runs of adjectives and nouns that end on a noun.",
        *["In languages with no tagger, which are all but English, they were runs between stop words."]
        * bool(stemmers),
        "A word was the mean of its "
        f"pieces, a phrase the element-wise maximum of its words, and the document {header.document_vector}, averaged "
        "over windows, unless a scorer says otherwise.",
        _TRANSFORMS[report.transform],
        *(f"{described(name).label} is {described(name).how}." for name in report.scorers),
    ]
    if any(name.startswith(JOINTGL) for name in report.scorers):
        sentences.append(f"JointGL had α = {graph.alpha:g}, β = {graph.beta:g} and λ = {graph.lam:g}.")
    if PROBE in report.scorers:
        trained = f"on {settings.training}" if settings.training else f"by {FOLDS}-fold cross-validation over documents"
        sentences.append(f"Probes were trained {trained}; selectivity is a probe's score less its control's.")
    if report.run.heads is not None:
        sentences.append(f"The best head was chosen by {label(CHOSEN_BY)} in {Heads(report).chosen_on}.")
    sentences += [
        f"Phrases were matched on stems ({stemmers})." if stemmers else "Phrases were matched on Porter stems.",
        f"{_PROTOCOLS[report.protocol]} We report {label(measure)}, averaged "
        "over documents, with 95% percentile bootstrap intervals (2,000 resamples). Each layer and mix was tested "
        "against the last layer by 10,000 sign flips, with Holm's correction.",
        f"The software was Keyphrase Lab {header.versions['keyphrase-lab']}, with transformers "
        f"{header.versions['transformers']}.",
    ]
    return " ".join(filter(None, sentences)) + "\n"
