"""Precompute the Map page's example with the default models: ``python -m scripts.example_map``."""

import gzip
import json
from dataclasses import replace

from kpe_core.collection.example import ENCODINGS, example_source
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.records import summary
from kpe_core.collection.request import MapRequest
from kpe_core.collection.stored import stored
from kpe_core.collection.synonyms import compared_phrases, synonym_pairs
from kpe_core.collection.vocabulary import broader_terms


def main() -> None:
    """Store its keyphrases, its vectors and the broader terms and synonyms of its phrases, and print its themes."""
    theme_map = map_collection(MapRequest(), example_source())
    placed = theme_map.phrases.all[: len(theme_map.vocabulary.broader)]
    broader = broader_terms(tuple(phrase.text for phrase in placed))
    compared = compared_phrases(theme_map.phrases.all, theme_map.collection)
    synonyms = synonym_pairs(tuple(theme_map.phrases.all[number].text for number in compared))
    content = json.dumps(stored(replace(theme_map.collection.encodings, broader=broader, synonyms=synonyms)))
    ENCODINGS.write_bytes(gzip.compress(content.encode(), mtime=0))
    print(summary(theme_map))


if __name__ == "__main__":
    main()
