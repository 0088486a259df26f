"""No server is run: these hold the translation to the shapes that the documentation gives."""

from copy import deepcopy

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.retrieval import Scope, StatuteFilter

STATUTE = StatuteFilter.of("a", "42", as_of="2020-01-02")
CLAUSE = STATUTE.to_elasticsearch()
INSIDE = {"filter": {"bool": {"filter": [CLAUSE]}}}
KNN = {"field": "embedding", "query_vector": [1, 0], "k": 5}
MATCH = {"match": {"text": "grupo"}}


def held(query):
    return {"bool": {"must": [query], "filter": [CLAUSE]}}


def test_the_clause():
    def open_or(field, bound):
        missing = {"bool": {"must_not": [{"exists": {"field": field}}]}}
        return {"bool": {"should": [missing, {"range": {field: bound}}], "minimum_should_match": 1}}

    assert CLAUSE["bool"]["filter"] == [
        {"bool": {"filter": [{"terms": {"instrument": ["a"]}}, {"terms": {"article": ["42"]}}]}},
        open_or("in_force_from", {"lte": "2020-01-02"}),
        open_or("in_force_to", {"gt": "2020-01-02"}),
    ]


def test_an_exclusion():
    clause = StatuteFilter((Scope("a"),), (Scope("a", ("1",)),)).to_opensearch()
    assert clause["bool"]["filter"][0]["bool"]["filter"][1] == {
        "bool": {"filter": [{"exists": {"field": "article"}}], "must_not": [{"terms": {"article": ["1"]}}]}
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"size": 3}, {"size": 3, "query": held({"match_all": {}})}),
        ({"knn": KNN}, {"knn": KNN | INSIDE}),
        ({"knn": [KNN], "query": MATCH}, {"knn": [KNN | INSIDE], "query": held(MATCH)}),
        ({"knn": KNN | {"filter": MATCH}}, {"knn": KNN | {"filter": {"bool": {"filter": [MATCH, CLAUSE]}}}}),
        (
            {"query": {"bool": {"should": [MATCH, {"knn": KNN}]}}},
            {"query": held({"bool": {"should": [MATCH, {"knn": KNN | INSIDE}]}})},
        ),
        (
            {"query": {"hybrid": {"queries": [MATCH, {"knn": {"embedding": {"k": 5}}}]}}},
            {
                "query": {
                    "hybrid": {"queries": [held(MATCH), held({"knn": {"embedding": {"k": 5} | INSIDE}})]}
                }
            },
        ),
    ],
)
def test_every_way_in_gets_the_filter(body, expected):
    before = deepcopy(body)
    assert STATUTE.elasticsearch_body(body) == expected
    assert body == before


@pytest.mark.parametrize(
    ("body", "section"),
    [
        ({"retriever": {"knn": KNN}}, "retriever"),
        ({"suggest": {"text": "grupo"}}, "suggest"),
        ({"aggs": {"all": {"global": {}, "aggs": {"best": {"top_hits": {}}}}}}, "global"),
    ],
)
def test_a_section_that_would_escape_the_filter_is_refused(body, section):
    with pytest.raises(InputError, match=section):
        STATUTE.elasticsearch_body(body)
