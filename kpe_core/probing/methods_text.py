"""A run's methods, as a paragraph for a paper."""

from kpe_core.documents.corpora.named import find_named
from kpe_core.evaluation.protocols import Protocol
from kpe_core.probing.heads import CHOSEN_BY, Heads
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.run import EPOCHS, FOLDS, DistanceScores
from kpe_core.probing.scorers import DISTANCE, JOINTGL, PROBE, described
from kpe_core.probing.settings import OUTLIERS, DistanceSettings, SweepSettings, Transform, public_name
from kpe_core.probing.uncertainty import TOO_FEW

_PROTOCOLS: dict[Protocol, str] = {
    "standard": "Repeated predictions were removed, and all gold keyphrases counted, whether in the text or not.",
    "jointgl": "As in JointGL's released code, each repeated prediction counted, and so did all gold keyphrases.",
    "present": "Repeated predictions were removed, only gold in the text counted, and precision divided by k.",
}
_TRANSFORMS: dict[Transform, str] = {
    "centre": "Each dimension was centred on its mean over the corpus's words.",
    "standardize": "Each dimension was standardized over the corpus's words.",
    "drop-outliers": f"The {OUTLIERS} dimensions with the largest root mean square in the corpus were set to 0.",
}
_STATISTICS = (
    "Intervals are percentile bootstraps at the level 0.95, with 2,000 resamples. Each layer and mix was tested "
    "against the last layer by 10,000 sign flips, with Holm's correction."
)


def methods_text(report: SweepReport, measure: str) -> str:
    """All that a reader needs to know of how the figures were made, in words that LaTeX takes as they are."""
    header = report.run.header
    settings, graph = header.settings, header.settings.graph
    stemmers = header.versions.get("stemmers")
    documents = f"{len(report.ids):,} documents of {public_name(settings.data)}"
    if settings.reading.limit:
        documents += f" (the corpus was cut to its first {settings.reading.limit:,})"
    sentences = [
        f"We probed layers 0 (the embeddings) to {report.run.last} of {public_name(settings.encoder)} (weights "
        f"{header.versions['encoder'][:12]}) on {documents}.",
        "" if settings.keep_duplicates or find_named(settings.data) else "Duplicate records were merged.",
        "Only a document's first window was read." if settings.first_window else "Documents were read whole.",
        "Candidates were the longest runs of adjectives and nouns that end on a noun.",
        "In languages other than English, which have no tagger, they were runs between stop words." if stemmers else "",
        "A word was the mean of its "
        f"pieces, a phrase the element-wise maximum of its words, and the document {header.document_vector}, averaged "
        "over windows, unless a scorer says otherwise.",
        _transform_sentence(report),
        *(f"{described(name).label} is {described(name).how}." for name in report.scorers),
    ]
    if any(name.startswith(JOINTGL) for name in report.scorers):
        sentences.append(f"JointGL had alpha = {graph.alpha:g}, beta = {graph.beta:g} and lambda = {graph.lam:g}.")
    trained = f"by {FOLDS}-fold cross-validation over documents"
    if settings.training:
        trained = f"on {_part_of(settings.training, header.training_documents, settings)}"
    if PROBE in report.scorers:
        sentences.append(f"Probes were trained {trained}; selectivity is a probe's score less its control's.")
    if report.run.distance:
        sentences += _distance_sentences(settings.distance, report.run.distance, trained)
    if report.run.heads is not None and Heads(report).chosen:
        sentences.append(f"The best head was chosen by {label(CHOSEN_BY)} in {Heads(report).chosen_on}.")
    uses_validation = report.run.head_validation is not None or any("on validation" in name for name in report.names)
    if uses_validation and (validation := settings.validation_corpus):
        sentences.append(f"The validation data were {_part_of(validation, header.validation_documents, settings)}.")
    sentences += [
        f"Phrases were matched on stems ({stemmers})." if stemmers else "Phrases were matched on Porter stems.",
        f"{_PROTOCOLS[report.protocol]} We report {label(measure)}, averaged over documents.",
        _STATISTICS if report.has_intervals else TOO_FEW,
        f"The software was Keyphrase Lab {header.versions['keyphrase-lab']}, with transformers "
        f"{header.versions['transformers']}.",
    ]
    return " ".join(filter(None, sentences)) + "\n"


def _distance_sentences(settings: DistanceSettings, scores: DistanceScores, trained: str) -> list[str]:
    rates = ", ".join(f"{rate:g}" for rate in scores.learning_rates)
    return [
        f"{described(DISTANCE).label} is {described(DISTANCE).how}.",
        "Its document was the Einstein midpoint (in flat space, the mean) of the projected content words, and its "
        "states were standardized over the corpus's words.",
        f"It was trained {trained} (geometry: {', '.join(settings.geometries)}; dimensions: "
        f"{', '.join(map(str, settings.dimensions))}; random starts: {settings.seeds}), with Adam for {EPOCHS} epochs "
        "on a softmax cross-entropy over each document's candidates.",
        f"For each fold, geometry and dimension, the learning rate was chosen from {rates} by F1@10 on a held-out "
        "quarter of the training documents, at evenly spaced layers.",
        "Its control learned shuffled labels, and its intervals resample both documents and random starts.",
    ]


def _transform_sentence(report: SweepReport) -> str:
    transformed = [described(each.scorer).label for each in report.each() if each.is_transformed]
    if not transformed:
        return ""
    only = f", for {', '.join(transformed)} only" if len(transformed) < len(report.scorers) else ""
    return _TRANSFORMS[report.transform].removesuffix(".") + only + "."


def _part_of(corpus: str, documents: int, settings: SweepSettings) -> str:
    """Runs of formats 1 and 2 did not count these `documents`, and their limit cut this corpus too."""
    name = public_name(corpus)
    if documents:
        return f"{documents:,} documents of {name}"
    return f"the first {settings.reading.limit:,} documents of {name}" if settings.reading.limit else name
