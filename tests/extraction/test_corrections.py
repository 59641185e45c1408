import csv
import io

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.extraction.corrections import Corrections, spans_of
from kpe_core.extraction.formats import Output, formatted

TEXT = "Heat pumps and the grid. A heat\npump in C++ or AC++."
RECORD = {
    "id": "1",
    "keyphrases": [{"text": text, "score": 1.0, "spans": []} for text in ("Heat pumps", "grid", "AC")],
    "warnings": [],
}


def test_a_choice_holds_for_other_spellings_and_the_last_one_counts():
    corrections = Corrections().changed("heat pump", "rejected").changed(" Heat  pumps ", "accepted")
    assert (corrections.of("heat-pump"), corrections.of("heat"), corrections.accepted) == (
        "accepted",
        None,
        ("Heat pumps",),
    )
    assert corrections.changed("HEAT PUMP", None) == Corrections()
    with pytest.raises(KpeError, match="Select fewer words"):
        corrections.changed("word " * 50, "accepted")


def test_an_added_phrase_is_found_as_whole_words_in_any_inflection():
    assert [TEXT[a:b] for phrase in ("heat-pump", "C++", "(", "eat") for a, b in spans_of(phrase, TEXT)] == [
        "Heat pumps",
        "heat\npump",
        "C++",
    ]


def test_the_list_as_the_user_left_it_is_the_truth():
    corrections = (
        Corrections(shown=("Heat pumps", "grid", "AC")).changed("grids", "rejected").changed("C++", "accepted")
    )
    assert (corrections.labels, corrections.rejected) == (("Heat pumps", "AC", "C++"), ("grids",))


def test_every_output_has_the_result_as_corrected():
    record = Corrections({"heat pump": "accepted", "grid": "rejected", "=C++": "accepted"}).applied(RECORD, TEXT)

    def written(output):
        return b"".join(formatted([(Document(id="1", text=TEXT), record)], output)).decode()

    rows = csv.DictReader(io.StringIO(written(Output("csv", choice=True))))
    assert [(row["rank"], row["text"], row["score"], row["choice"]) for row in rows] == [
        ("1", "Heat pumps", "1.0", "accepted"),
        ("2", "AC", "1.0", ""),
        ("3", "'=C++", "", "added"),
    ]
    assert '"rejected": ["grid"]' in written(Output("jsonl"))
    assert "Heat pumps; AC; =C++" in written(Output("csv", wide=True))
    assert Corrections().applied(RECORD, TEXT) == RECORD
