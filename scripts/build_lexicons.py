"""Build the edges of WordNet and MeSH that ship in ``checkpoints/terms/``. Run it again if `term_key` changes."""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from kpe_core.terms.lexicon import FILES, Lexicon
from kpe_core.text.keys import term_key
from kpe_core.training.terms.thesauri import read_pairs


@cache
def key_of(term: str) -> str:
    """The key under which a hierarchy looks a term up."""
    return term_key(term.lower())


def without_namesakes(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Capitals mark names in WordNet. Keys have no case, so "Pole" is dropped to leave "pole" its own parents."""
    common_nouns = {key_of(child) for child, _ in pairs if child.islower()}
    return [(child, parent) for child, parent in pairs if child.islower() or key_of(child) not in common_nouns]


def main() -> None:
    """Write both files, and print their sizes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, required=True, help="a TSV file of child and parent, with a header")
    parser.add_argument("--mesh", type=Path, required=True, help="the same")
    parser.add_argument("--output", type=Path, required=True, help="a folder")
    arguments = parser.parse_args()
    edges = {"WordNet": without_namesakes(read_pairs(arguments.wordnet)), "MeSH": read_pairs(arguments.mesh)}
    for name, file in FILES.items():
        lexicon = Lexicon.of((key_of(child), key_of(parent)) for child, parent in edges[name])
        lexicon.save(arguments.output / file)
        print(f"{name}: {len(lexicon.keys):,} terms, {len(lexicon.parents):,} edges")


if __name__ == "__main__":
    main()
