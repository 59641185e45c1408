"""The model of terms on the test taxonomies: edge F1 with the look-up, without it, and by the head-word rule.

A model is given every term of a taxonomy, and its root if it has just one. Run this to report, never to choose.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from kpe_core import hierarchy
from kpe_core.lessons.own_tree import MOST_NODES, drawings_of
from kpe_core.output.tables import text_table
from kpe_core.training.terms.data import name_of
from kpe_core.training.terms.lists import whole
from kpe_core.training.terms.scoring import edge_f1, head_word_f1
from kpe_core.training.terms.thesauri import Thesaurus, read_pairs


def main() -> None:
    """Print a row for each taxonomy."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a folder; default: the shipped model")
    parser.add_argument("--draw", action="store_true", help="also fit the smaller trees to the disk and to the plane")
    given = parser.parse_args()
    folder, rows, drawn = Path(os.environ["KPE_DATA"], "hierarchies/test"), [], []
    for path in [*sorted(folder.glob("texeval-*")), folder / "acm-ccs.tsv.gz"]:
        terms = whole(Thesaurus(read_pairs(path)))
        start = time.process_time()
        found = hierarchy(terms.terms, root=terms.root, model=given.model)
        seconds = time.process_time() - start
        right = np.array([edge.parent in terms.gold.parents[edge.child] for edge in found.edges])
        radii = dict(zip(found.terms, found.radii, strict=True))
        inward = np.mean([radii[parent] < radii[child] for child, parent in terms.gold.edges])
        guessed = hierarchy(terms.terms, root=terms.root, model=given.model, lookup=False)
        f1_scores = [edge_f1(terms, each.parents.tolist()) for each in (guessed, found)]
        looked_up = np.mean([source != "model" for source in found.sources if source])
        scores = head_word_f1([terms]), *f1_scores, 100 * looked_up, 100 * right.mean()
        confidence = np.mean([edge.confidence for edge in found.edges])
        rows.append((name_of(path), len(terms.terms), *scores, 100 * confidence, 100 * inward, seconds))
        if given.draw and len(terms.terms) <= MOST_NODES:
            fits = drawings_of(found.terms, found.parents.tolist())
            disks = ", ".join(f"{disk['distortion']:.3f} at {disk['edge']:g}" for disk in fits["disks"])
            drawn.append(f"{name_of(path)}: distortion {fits['plane']['distortion']:.3f} in the plane; {disks}")
    header = ["Taxonomy", "Terms", "Rule's F1", "F1 without look-up", "F1", "Looked up", "Precision"]
    header += ["Mean confidence", "Parent further in", "CPU s"]
    print(text_table(header, rows), *drawn, sep="\n")


if __name__ == "__main__":
    main()
