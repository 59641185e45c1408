"""Trends and groups: what is planted is found, and noise is not."""

import numpy as np
import pytest
from scipy import sparse, stats

from kpe_core.collection.contrasts import columns_of, contrasts, recent_years
from kpe_core.collection.records import group_records, phrase_records, theme_records
from kpe_core.documents.document import Document


def test_only_the_recent_subject_is_rising(planted):
    def rising(records, name):
        return {own[name] for own in records if own["trend"] and own["trend"]["direction"] == "rising"}

    assert {id.partition(".")[0] for id in rising(theme_records(planted), "id")} == {"3"}
    assert rising(phrase_records(planted), "text") == {"neutron star", "gravitational waves"}
    assert next(own for own in theme_records(planted) if own["id"] == "3")["years"] == {"2022": 15, "2023": 15}


def test_a_group_is_set_apart_by_its_own_subject(planted):
    north = next(own for own in group_records(planted) if own["value"] == "North")
    assert {own["id"].partition(".")[0] for own in north["themes"]} == {"2"}
    assert {own["text"] for own in north["phrases"]} == {"central bank", "inflation", "interest rates"}


def test_the_interval_is_newcombe_s_and_p_is_fisher_s():
    having = sparse.csr_array(np.repeat([1.0, 0, 1, 0], [56, 14, 48, 32])[:, None])
    [found] = contrasts(having, np.arange(70), np.arange(70, 150)).values()
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)  # Newcombe 1998, 56/70 against 48/80.
    assert found.p == pytest.approx(2 * stats.fisher_exact([[56, 14], [48, 32]], alternative="greater").pvalue)


def test_noise_is_seldom_a_trend():
    random = np.random.default_rng(0)
    tables = (sparse.csr_array(1.0 * (random.random((300, 200)) < 0.1)) for _ in range(40))
    tested = (contrasts(table, np.arange(100), np.arange(100, 300)).values() for table in tables)
    assert sum(any(test.direction for test in tests) for tests in tested) <= 2


def test_one_year_has_no_trend_and_an_undated_document_is_on_neither_side():
    def dated(*years):
        return recent_years([Document(text="", year=year) for year in years])

    assert dated(2020, 2020, None) is None
    since, recent, earlier = dated(2001, None, 2002, 2003)
    assert (since, recent.tolist(), earlier.tolist()) == (2003, [3], [0, 2])


def test_columns_as_people_fill_them_make_groups():
    authors = ["Okafor; Lind", "okafor ", "OKAFOR;", "Lind", "Lind; Lind", "", *["Diaz"] * 10]
    rows = (
        {"authors": own, "cited": str(number), "same": "x", "doi": f"d{number}"} for number, own in enumerate(authors)
    )
    columns = columns_of([Document(text="", columns=row) for row in rows])
    assert {name: {value: len(own) for value, own in groups.items()} for name, _, groups in columns} == {
        "authors": {"Diaz": 10, "Lind": 3, "Okafor": 3},
        "cited": {"above 7": 8, "up to 7": 8},
    }


@pytest.mark.parametrize("both", ["NL|BE", "NL | BE", "NL; BE", "NL, BE", "NL/BE", "['NL', 'BE']", '["NL","BE"]'])
def test_a_cell_s_values_are_parted_but_a_name_is_not(both):
    cells = ["NL", "BE", both, both, *["Korea, Republic of"] * 3]
    [(_, _, groups)] = columns_of([Document(text="", columns={"country": cell}) for cell in cells])
    assert {value: len(members) for value, members in groups.items()} == {"NL": 3, "BE": 3, "Korea, Republic of": 3}
