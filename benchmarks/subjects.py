"""The figures of ``docs/results/terms.md``.

    python benchmarks/subjects.py curve DATA [--split validation]   # F1 by the number of examples
    python benchmarks/subjects.py annif DATA --python PYTHON        # Annif on the same splits
    python benchmarks/subjects.py unseen DATA                       # Catalogues that no shipped weight has seen
    python benchmarks/subjects.py absent DATA                       # Suggestions against absent labels
    python benchmarks/subjects.py ordinary DATA                     # Suggestions to read
    python benchmarks/subjects.py mesh DATA                         # Time and memory with all of MeSH

DATA is the folder of the public data sets.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.generation import generation_scores
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.subjects import calibration_error, predict_subjects, usual_f1
from kpe_core.extraction.batch import extract_document
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.subjects.assignment import assign_subjects, prepare_assigner
from kpe_core.subjects.labels import labels_in
from kpe_core.subjects.learning import learn
from kpe_core.subjects.model import SubjectModel
from kpe_core.subjects.request import SubjectRequest
from kpe_core.terms.vocabulary.vocabulary import Vocabulary, load_vocabulary, vocabulary_of

CATALOGUES = {"inspec-controlled": ("inspec-terms.txt", 5), "mesh-trials": ("mesh-trials-terms.tsv.gz", 10)}
EXAMPLE_COUNTS = (0, 20, 100, 500, None)
HERE = Path(__file__).parent


def corpus(data: Path, name: str) -> list[Document]:
    return load_corpus(next((data / "corpora").glob(f"{name}.jsonl*")), ReadOptions(language="en"))


def f1_at(k: int, documents: Sequence[Document], terms: Mapping[str, Sequence[str]]) -> str:
    evaluation = evaluate(documents, lambda document: terms[document.id], "standard", [k])
    low, high = evaluation.intervals()["f1"][str(k)]
    return f"F1@{k} {evaluation.summary()['f1'][str(k)]:.1f} ({low:.1f} to {high:.1f})"


def curve(data: Path, name: str, split: str, counts: Sequence[int | None] = EXAMPLE_COUNTS) -> None:
    file, k = CATALOGUES[name]
    vocabulary = load_vocabulary(data / "sources" / "vocabularies" / file)
    training, scored = sorted(corpus(data, f"{name}.train"), key=text_key), corpus(data, f"{name}.{split}")
    score_by_examples(f"{name}.{split}", vocabulary, training, scored, k, counts)


def unseen(data: Path) -> None:
    """The tracks of a conference, and classes of diseases that are named only by codes. A document has one."""
    for name in ("acl2020", "ohsumed"):
        options = ReadOptions(language="en", keyphrase_column="topic", separator="|")
        documents = sorted(load_corpus(data / "collections" / f"{name}.jsonl.gz", options), key=text_key)
        score_by_examples(name, vocabulary_of(labels_in(documents)), documents[200:], documents[:200], 1, (0, 100))


def score_by_examples(
    name: str,
    vocabulary: Vocabulary,
    training: Sequence[Document],
    scored: Sequence[Document],
    k: int,
    counts: Sequence[int | None],
) -> None:
    for count in counts:
        model = SubjectModel(vocabulary) if count == 0 else learn(training[:count], vocabulary)
        predictions = predict_subjects(model, scored)
        terms = {prediction.document.id: prediction.lists.ranked for prediction in predictions}
        figures = [
            f"{name} ({len(predictions)}), examples: {'all' if count is None else count}",
            f1_at(k, [prediction.document for prediction in predictions], terms),
            f"usual list {usual_f1(predictions):.1f}",
            f"expected {model.learned.report.expected_f1 if model.learned else '-'}",
            f"calibration error {calibration_error(predictions)}",
        ]
        print(*figures, sep="; ", flush=True)


def as_skos(vocabulary: Vocabulary) -> str:
    index, lines = vocabulary.index, ["@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."]
    for label, concept in zip(index.labels, index.concepts.tolist(), strict=True):
        kind = "prefLabel" if label == index.terms[concept] else "altLabel"
        lines.append(f"<http://example.org/{concept}> a skos:Concept ; skos:{kind} {json.dumps(label)}@en .")
    return "\n".join(lines)


def annif(data: Path, name: str, python: str) -> None:
    """Each of its systems on the validation split, which chooses the ensemble's weights, and on the test split."""
    file, k = CATALOGUES[name]
    vocabulary = load_vocabulary(data / "sources" / "vocabularies" / file)
    splits = {split: corpus(data, f"{name}.{split}") for split in ("validation", "test")}
    rows = []
    for document in sorted(corpus(data, f"{name}.train"), key=text_key):
        concepts = (concept for concept in map(vocabulary.concept_named, document.keyphrases) if concept is not None)
        rows.append(
            " ".join(document.full_text.split()) + "\t" + " ".join(f"<http://example.org/{c}>" for c in concepts)
        )
    with tempfile.TemporaryDirectory() as folder:
        texts = [document.full_text for documents in splits.values() for document in documents]
        files = {"terms.ttl": as_skos(vocabulary), "train.tsv": "\n".join(rows), "texts.json": json.dumps(texts)}
        for file_name, content in files.items():
            Path(folder, file_name).write_text(content, encoding="utf-8")
        subprocess.run([python, "-I", HERE / "subjects_annif.py", folder], check=True, stdout=subprocess.DEVNULL)
        systems = json.loads(Path(folder, "annif.json").read_bytes())
    for system, lists in systems.items():
        remaining = iter(lists)
        for split, documents in splits.items():
            terms = {document.id: [vocabulary.index.terms[c] for c in next(remaining)] for document in documents}
            print(f"{name}.{split}, Annif {system}: {f1_at(k, documents, terms)}", flush=True)


def absent(data: Path, name: str) -> None:
    predictions = predict_subjects(prepare_assigner(), corpus(data, name))
    print(name, json.dumps(generation_scores(prediction.lists for prediction in predictions)["absent"]), flush=True)


def ordinary(data: Path) -> None:
    """News stories, questions from a forum and abstracts. The rules for showing a suggestion were set on others."""
    documents = corpus(data, "duc2001.test")[3::20][:15] + corpus(data, "stackexchange-everyday.test")[3::26][:15]
    documents += corpus(data, "papyrus-en.test")[3::50]
    suggester = prepare_assigner()
    for document in documents:
        subjects = assign_subjects(suggester, SubjectRequest(), document)
        listed = "; ".join(f"{subject.term} {subject.confidence:.0%}" for subject in subjects)
        print(f"{' '.join(document.full_text.split())[:150]} => {listed}")


def mesh(data: Path) -> None:
    """CPU time for records that are in no cache, once the models are loaded. Run it twice: the first run prepares."""
    assigner = prepare_assigner(data / "sources" / "vocabularies" / "mesh-terms.tsv.gz")
    documents = [replace(d, text=f"{d.text} {time.time_ns()}") for d in corpus(data, "mesh-trials.validation")[:43]]
    extraction, assignment = ExtractionRequest(), SubjectRequest()
    seconds = {"extraction": 0.0, "subjects": 0.0}
    for number, document in enumerate(documents):
        start = time.process_time()
        extract_document(extraction, document)
        between = time.process_time()
        assign_subjects(assigner, assignment, document)
        if number >= 3:
            seconds["extraction"] += between - start
            seconds["subjects"] += time.process_time() - between
    print({name: f"{1000 * total / (len(documents) - 3):.0f} ms a record" for name, total in seconds.items()})
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("curve", "annif", "unseen", "absent", "ordinary", "mesh"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--catalogue", nargs="+", choices=CATALOGUES, default=CATALOGUES)
    parser.add_argument("--split", default="test")
    parser.add_argument("--python", help="the Python of Annif's environment")
    arguments = parser.parse_args()
    match arguments.what:
        case "curve":
            for name in arguments.catalogue:
                curve(arguments.data, name, arguments.split)
        case "annif":
            for name in arguments.catalogue:
                annif(arguments.data, name, arguments.python)
        case "unseen":
            unseen(arguments.data)
        case "absent":
            for name in ("kp20k-1k.test", "journals-en.test"):
                absent(arguments.data, name)
        case "ordinary":
            ordinary(arguments.data)
        case _:
            mesh(arguments.data)


if __name__ == "__main__":
    main()
