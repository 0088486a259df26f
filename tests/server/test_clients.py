"""The real client libraries, and a team that keeps its own vector store."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from legalrag_engine.audit import find_record
from legalrag_engine.results.route import Route
from legalrag_engine.retrieval import StatuteFilter, StoreFields
from tests.server.bodies import CHAT_PATH
from tests.serving import CLIENTS, needs_clients

QUESTION = "Who travels free?"
CHUNKS = ["Children under seven travel free.", "Dogs pay half."]


def run(python, script, server, *arguments):
    command = [python, Path(__file__).parent / "clients" / script, server.url, server.key, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.parametrize(
    "python", [sys.executable, pytest.param(CLIENTS, marks=needs_clients)], ids=["pinned", "latest"]
)
def test_the_official_openai_client(server, python):
    assert run(python, "check_openai.py", server) == ["context_length_exceeded"]


@needs_clients
@pytest.mark.parametrize(("script", "answers"), [("check_langchain.py", 3), ("check_llamaindex.py", 4)])
def test_a_frameworks_chunks_become_the_sources_and_its_question_the_question(server, http, script, answers):
    body = {"messages": [{"role": "user", "content": QUESTION}], "documents": ["\n\n".join(CHUNKS)]}
    direct = http.post(CHAT_PATH, json={**body, "max_tokens": 1}).json()["id"]
    expected, *records = (
        find_record(server.audit_dir, name.removeprefix("chatcmpl-"))
        for name in (direct, *run(CLIENTS, script, server, QUESTION, *CHUNKS))
    )

    def hashes(record):
        return record.query_hash, [source.source_hash for source in record.retrieval_context.sources]

    assert [hashes(record) for record in records] == [hashes(expected)] * answers


def test_route_then_milvus_with_a_foreign_schema_then_chat_then_check(http, tmp_path):
    store = pytest.importorskip("pymilvus").MilvusClient(str(tmp_path / "theirs.db"))
    rule = "A claim for a refund must be made within 14 days of the crossing."
    # The other statute's section 4 lies nearer to the question.
    chunks = [("LHA", "4", "A keeper must log every storm.", [1.0, 0.0]), ("FA", "4", rule, [0.6, 0.8])]
    chunks += [("FA", "2", "Children travel free.", [0.9, 0.1])]
    rows = [
        {"id": number, "vector": vector, "body": body, "meta": {"act": act, "sec": section}}
        for number, (act, section, body, vector) in enumerate(chunks)
    ]
    fields = StoreFields(instrument="meta.act", article="meta.sec", instruments={"fictional/ferry-act": "FA"})
    question = "How long do I have under section 4 of the Ferry Act?"

    route = msgspec.json.decode(http.post("/v1/route", json={"query": question}).content, type=Route)
    with closing(store):
        store.create_collection("chunks", dimension=2)
        store.insert("chunks", rows)
        within = StatuteFilter.from_route(route).to_milvus(fields)
        (hits,) = store.search("chunks", [[1.0, 0.0]], filter=within, output_fields=["body"])
    documents = [{"id": f"chunk-{hit['id']}", "text": hit["entity"]["body"]} for hit in hits]
    body = {"messages": [{"role": "user", "content": question}], "documents": documents, "max_tokens": 30}
    answer = http.post(CHAT_PATH, json=body).json()["legalrag"]
    (checked,) = http.post("/v1/check", json={"text": rule, "documents": documents}).json()["sentences"]

    assert documents == [{"id": "chunk-1", "text": rule}] == answer["sources"][:1]
    assert {sentence["status"] for sentence in answer["sentences"]} <= {"verified", "quoted"} and answer[
        "sentences"
    ]
    assert (checked["status"], checked["evidence"][0]["source"]) == ("verified", "chunk-1")
