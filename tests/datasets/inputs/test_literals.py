import json

import pytest

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.graph import Graph
from factmill.datasets.inputs.kb import RelationsDataset, TriplesDataset
from factmill.datasets.inputs.reviews import ReviewsDataset, match_reviews
from factmill.pipelines.ingestion.nodes import read_kb


def read(folder, content, name="kb.tsv", relations=None):
    (folder / name).write_text(content)
    (folder / "relations.csv").write_text(relations or "")
    wanted = RelationsDataset(relations and str(folder / "relations.csv")).load()
    return read_kb(TriplesDataset(str(folder / name)).load(), Graph(), wanted)


def tails(folder, cells, heads="abcdef", **options):
    rows = "".join(f"{head}\tr\t{cell}\n" for head, cell in zip(heads, cells, strict=False))
    return read(folder, f"head\trelation\ttail\n{rows}", **options)[0]["tail"].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1815-12-10", "1852-11-27"],
        ["10 December 1815", "Nov. 27, 1852"],
        ["10/12/1815", "27/11/1852"],
        ["12/10/1815", "11/27/1852"],
        ["10.12.1815", "27.11.1852"],
        ["1815/12/10", "27-Nov-1852"],
        ["1815-12-10T00:00:00Z", "1852-11-27 00:00:00"],
    ],
)
def test_dates_are_the_same_however_they_are_spelt(tmp_path, cells):
    assert tails(tmp_path, cells) == ["date:1815-12-10", "date:1852-11-27"]


def test_dates_that_may_start_with_day_or_month_are_refused(tmp_path):
    with pytest.raises(
        FactmillError, match="'10/12/1815', may start with the day or with the month"
    ):
        tails(tmp_path, ["10/12/1815", "3/4/1852"])


@pytest.mark.parametrize(
    "cells", [["1234.5", "7"], ["1,234.5", "7.0"], ["1.234,5", "7,0"], ["1.2345e3", "+7"]]
)
def test_numbers_are_the_same_however_they_are_spelt(tmp_path, cells):
    assert tails(tmp_path, cells) == ["number:1234.5", "number:7"]


def test_years_are_dates_unless_declared_and_ids_stay_ids(tmp_path):
    assert tails(tmp_path, ["1815", "1852-11"]) == ["date:1815", "date:1852-11"]
    assert tails(tmp_path, ["1815"], relations="relation,tail_type\nr,Number") == ["number:1815"]
    assert tails(tmp_path, ["1815", "1852"], heads=["1", "2"]) == ["1815", "1852"]
    assert tails(tmp_path, ["01234", "00501"]) == ["01234", "00501"]
    assert tails(tmp_path, ["Ulm", "Graz", "1815"]) == ["Ulm", "Graz", "1815"]


def test_rdf_literals_are_values_and_no_entities(tmp_path):
    turtle = """@prefix : <http://kb.test/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        :ada :born "1815-12-10"^^xsd:date ; :height 1.65 ; :motto "Onwards" ; :code "1815" ."""
    triples, entities, *_ = read(tmp_path, turtle, "kb.ttl")
    assert triples["tail"].tolist() == ["date:1815-12-10", "number:1.65"]
    assert entities["name"].tolist() == ["ada"]


def test_wikidatas_dates_go_no_further_than_their_precision(tmp_path):
    def claims(precision):
        value = {"time": "+1815-12-00T00:00:00Z", "precision": precision}
        return [{"mainsnak": {"datavalue": {"type": "time", "value": value}}}]

    entity = {"id": "Q1", "claims": {"P1": claims(10), "P2": claims(9), "P3": claims(7)}}
    triples = read(tmp_path, json.dumps(entity), "kb.json")[0]
    assert triples["tail"].tolist() == ["date:1815-12", "date:1815"]


def test_a_review_may_name_a_value_and_a_new_entity(tmp_path):
    _, entities, names, _ = read(tmp_path, "head\trelation\ttail\nada\tborn\t1815-12")
    (tmp_path / "reviews.csv").write_text(
        "head,relation,tail,verdict\nnew:jon_orr,born,3 May 1901,accept"
    )
    reviews = match_reviews(ReviewsDataset(str(tmp_path / "reviews.csv")).load(), entities, names)
    assert reviews.iloc[0].tolist()[:3] == ["new:jon_orr", "born", "date:1901-05-03"]
