"""Every translation on a real store, in which the wrong statute outranks the right one."""

import json
from datetime import date
from functools import partial

import pytest

from legalrag_engine.retrieval import Scope, StatuteFilter, StoreFields

AWKWARD = 'l\'"Act\\" or 1=1 -- %s ñ\n'
QUERY = [1.0, 0.0]
PASSAGES = [
    ("CdC", "42", None, "2007-07-05"),
    ("CdC", "42", "2007-07-05", None),
    ("CdC", "43", "1886-01-01", None),
    ("CdC", "44", "2999-01-01", None),
    ("CdC", None, None, None),
    ("CC", "42", None, None),
    ("CC", "31 bis", None, None),
    (AWKWARD, "42", None, None),
    *[("LGT", "42", None, None)] * 300,
]
COLUMNS = ("statute_id", "articleNo", "valid_from", "valid_to")


def row(number, passage):
    values = dict(zip(COLUMNS, passage, strict=True))
    first, last = (int(day.replace("-", "")) if day else None for day in passage[2:])
    return values | {
        "id": number,
        "embedding": [1.0, number / 1e4] if passage[0] == "LGT" else [-1.0, number / 10],
        "text": "grupo grupo grupo" if passage[0] == "LGT" else "un grupo de sociedades mercantiles",
        "first": first,
        "last": last,
        "meta": {name: value for name, value in values.items() if value is not None},
    }


ROWS = [row(number, passage) for number, passage in enumerate(PASSAGES)]
NAMES = {"code": "CdC", "civil": ["CC", "CCiv"], "awkward": AWKWARD}
FLAT = {"instrument": "statute_id", "article": "articleNo", "instruments": NAMES}
FIELDS = {
    "flat": StoreFields(**FLAT, in_force_from="valid_from", in_force_to="valid_to"),
    "numbers": StoreFields(
        **FLAT, in_force_from="first", in_force_to="last", dates=lambda day: int(f"{day:%Y%m%d}")
    ),
    "nested": StoreFields(
        instrument="meta.statute_id",
        article="meta.articleNo",
        in_force_from="meta.valid_from",
        in_force_to="meta.valid_to",
        instruments=NAMES,
    ),
}
CASES = {
    "today": (StatuteFilter.of("code", "42"), {1}),
    "last day": (StatuteFilter.of("code", "42", as_of="2007-07-04"), {0}),
    "first day": (StatuteFilter.of("code", "42", as_of="2007-07-05"), {1}),
    "whole": (StatuteFilter.of("code"), {1, 2, 4}),
    "pairs": (StatuteFilter((Scope("code", ("43",)), Scope("civil", ("42", "31 bis")))), {2, 5, 6}),
    "but an article": (StatuteFilter((Scope("code"),), (Scope("code", ("42",)),)), {2}),
    "but an act": (StatuteFilter((Scope("code", ("42",)), Scope("civil")), (Scope("civil"),)), {1}),
    "escaping": (StatuteFilter.of("awkward"), {7}),
    "nothing": (StatuteFilter.of("code", "999"), set()),
}


@pytest.fixture(scope="module")
def lance_table(tmp_path_factory):
    import lancedb
    from lancedb.index import FTS

    days = [{name: r[name] and date.fromisoformat(r[name]) for name in COLUMNS[2:]} for r in ROWS]
    rows = [r | day for r, day in zip(ROWS, days, strict=True)]
    table = lancedb.connect(tmp_path_factory.mktemp("lance")).create_table("law", rows)
    table.create_index("text", config=FTS(language="Spanish"))
    return table


@pytest.fixture(scope="module")
def lancedb_vector(lance_table):
    return lambda statute, fields: (
        lance_table.search(QUERY).where(statute.to_lancedb(fields), prefilter=True).limit(5).to_list()
    )


@pytest.fixture(scope="module")
def lancedb_hybrid(lance_table):
    def search(statute, fields):
        query = lance_table.search(query_type="hybrid").vector(QUERY).text("grupo")
        return query.where(statute.to_lancedb(fields), prefilter=True).limit(5).to_list()

    return search


@pytest.fixture(scope="module")
def qdrant_client():
    library = pytest.importorskip("qdrant_client")
    models, client = library.models, library.QdrantClient(":memory:")
    client.create_collection("law", models.VectorParams(size=2, distance="Cosine"))
    client.upsert("law", [models.PointStruct(id=r["id"], vector=r["embedding"], payload=r) for r in ROWS])
    return client


@pytest.fixture(scope="module")
def qdrant(qdrant_client):
    def search(statute, fields, query=QUERY, **options):
        found = qdrant_client.query_points(
            "law", query, query_filter=statute.to_qdrant(fields), limit=5, **options
        )
        return [point.payload for point in found.points]

    return search


@pytest.fixture(scope="module")
def qdrant_hybrid(qdrant):
    from qdrant_client.models import FusionQuery, Prefetch

    return partial(qdrant, query=FusionQuery(fusion="rrf"), prefetch=[Prefetch(query=QUERY, limit=5)] * 2)


@pytest.fixture(scope="module")
def milvus_client(tmp_path_factory):
    pytest.importorskip("milvus_lite")
    from pymilvus import DataType, MilvusClient

    client = MilvusClient(str(tmp_path_factory.mktemp("milvus") / "law.db"))
    schema = client.create_schema().add_field("id", DataType.INT64, is_primary=True)
    schema.add_field("embedding", DataType.FLOAT_VECTOR, dim=2).add_field("meta", DataType.JSON)
    for name in (*COLUMNS, "text"):
        schema.add_field(name, DataType.VARCHAR, max_length=99, nullable=True)
    for name in ("first", "last"):
        schema.add_field(name, DataType.INT64, nullable=True)
    index = client.prepare_index_params("embedding", index_type="FLAT", metric_type="COSINE")
    client.create_collection("law", schema=schema, index_params=index)
    client.insert("law", ROWS)
    yield client
    client.close()


@pytest.fixture(scope="module")
def milvus(milvus_client):
    def search(statute, fields):
        [hits] = milvus_client.search("law", [QUERY], statute.to_milvus(fields), 5, ["*"])
        return [hit["entity"] | {"id": hit["id"]} for hit in hits]

    return search


@pytest.fixture(scope="module")
def milvus_hybrid(milvus_client):
    from pymilvus import AnnSearchRequest, RRFRanker

    def search(statute, fields):
        requests = [AnnSearchRequest([QUERY], "embedding", {}, 5, own) for own in (None, "id > 7 or id == 1")]
        requests = statute.milvus_requests(requests, fields)
        [hits] = milvus_client.hybrid_search("law", requests, RRFRanker(), 5, ["*"])
        return [hit["entity"] | {"id": hit["id"]} for hit in hits]

    return search


@pytest.fixture(scope="module")
def pg_table(postgres):
    postgres.execute(
        'create table law (id int, statute_id text, "articleNo" text, valid_from date, valid_to date,'
        " first int, last int, meta jsonb, embedding vector(2))"
    )
    rows = json.dumps([r | {"embedding": str(r["embedding"])} for r in ROWS])
    postgres.execute("insert into law select * from json_populate_recordset(null::law, %s)", [rows])
    postgres.execute("create index on law using hnsw (embedding vector_cosine_ops)")
    postgres.execute("set enable_seqscan = off")  # the plan that a large table gets
    return postgres


@pytest.fixture(scope="module")
def pgvector(pg_table):
    return lambda statute, fields: pg_table.execute(
        *statute.pgvector_query("public.law", QUERY, fields, limit=5)
    ).fetchall()


@pytest.fixture(
    params=[
        "lancedb_vector",
        "lancedb_hybrid",
        "qdrant",
        "qdrant_hybrid",
        "milvus",
        "milvus_hybrid",
        "pgvector",
    ]
)
def search(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("layout", FIELDS)
@pytest.mark.parametrize("case", CASES)
def test_the_store_returns_exactly_what_is_admitted(search, case, layout):
    statute, expected = CASES[case]
    hits = search(statute, FIELDS[layout])
    assert {hit["id"] for hit in hits} == expected
    assert all(statute.admits(hit, FIELDS[layout]) for hit in hits)
    assert {r["id"] for r in ROWS if statute.admits(r, FIELDS[layout])} == expected


def test_the_wrong_statute_wins_when_it_is_let_in(search):
    both = StatuteFilter((Scope("CdC", ("42",)), Scope("LGT", ("42",))))
    hits = search(both, StoreFields(instrument="statute_id", article="articleNo"))
    assert sum(hit["statute_id"] == "LGT" for hit in hits) >= 4


def test_a_store_without_dates_or_articles(search):
    statute = StatuteFilter.of("civil", "42")
    assert {hit["id"] for hit in search(statute, StoreFields(**FLAT))} == {5}
    assert {hit["id"] for hit in search(statute, StoreFields(**FLAT | {"article": None}))} == {5, 6}


def test_a_milvus_request_keeps_its_own_reranking():
    request = pytest.importorskip("pymilvus").AnnSearchRequest(
        [QUERY], "embedding", {}, 5, function_chains=["own"]
    )
    assert StatuteFilter.of("CdC").milvus_requests([request])[0].function_chains == ["own"]


def test_hnsw_alone_would_find_nothing(pg_table, pgvector):
    statute, fields = StatuteFilter.of("code", "42"), FIELDS["flat"]
    clause, parameters = statute.to_pgvector(fields)
    naive = f"select id from law where {clause} order by embedding <=> '[1,0]' limit 5"
    assert pg_table.execute(naive, parameters).fetchall() == []
    assert len(pgvector(statute, fields)) == 1
