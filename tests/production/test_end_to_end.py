"""The deployment guide's system: a proxy, sglang-router and two replicas. Each test goes on from the last."""

import json
import shutil
from dataclasses import dataclass

import httpx
import psutil
import pytest

from legalrag_engine.audit import find_record, read_records
from legalrag_engine.rollout.pairs import read_pairs
from tests.page.conftest import browser  # noqa: F401
from tests.production.guide import Guide, opened_guide
from tests.rollout.endpoints import PRODUCTION_KEY, WHOLE, Endpoint, wait_for
from tests.server.bodies import CHAT_PATH
from tests.serving import listening_addresses, needs_clients, tiny_flags

pytestmark = [
    needs_clients,
    pytest.mark.skipif(
        not (shutil.which("curl") and shutil.which("jq")), reason="the guide uses curl and jq"
    ),
]

ROUTER, REPLICA_A, REPLICA_B, PROXY = 30000, 30001, 30002, 30080
LEASE = {"id": "lease", "text": "The rent is 900 crowns a month."}
SECRET = "Quirina Vandersloot"


@dataclass
class System:
    guide: Guide
    key: str
    admin_key: str

    def chat(self, port, question, **fields):
        body = {
            "model": "any",
            "messages": [{"role": "user", "content": question}],
            "max_tokens": 30,
            **fields,
        }
        headers = {"Authorization": f"Bearer {PRODUCTION_KEY if port == PROXY else self.key}"}
        return httpx.post(self.guide.url(port) + CHAT_PATH, json=body, headers=headers, timeout=120)

    def json(self, name):
        return json.loads((self.guide.folder / name).read_text())

    def record(self, query_id, chain=""):
        return find_record(self.guide.folder / "audit" / chain, query_id.removeprefix("chatcmpl-"))

    def pairs(self, count):
        wait_for(lambda: len(list(read_pairs(self.guide.folder / "shadow"))) == count)
        return list(read_pairs(self.guide.folder / "shadow"))


@pytest.fixture(scope="module")
def system(tiny_model, tmp_path_factory):
    flags = [*tiny_flags(tiny_model), "--max-tokens", 30]
    with Endpoint() as production:
        variables = {"MODEL": tiny_model, "PRODUCTION_URL": f"{production.url}/v1"}
        with opened_guide(tmp_path_factory.mktemp("deployment"), variables, flags) as guide:
            for title in ("Keys and the corpus", "One server", "One server", "More replicas"):
                guide.follow(title)
            yield System(guide, *guide.run("echo $LEGALRAG_API_KEY $LEGALRAG_ADMIN_KEY").split())


def test_the_first_answer_has_a_record_and_shows_in_the_metrics(system):
    answer, record = system.json("answer.json"), system.json("record.json")
    metrics = (system.guide.folder / "metrics.txt").read_text()

    assert "three months" in answer["text"] and record["query_id"] == answer["id"]
    assert record["routing"]["bound_statute"] == "fictional/ferry-act"
    assert f"legalrag_rollbacks_total {answer['rollbacks']}.0" in metrics and "sglang:" in metrics


def test_documents_and_options_reach_both_replicas_and_each_has_its_own_chain(system):
    workers = httpx.Client(
        base_url=system.guide.url(ROUTER), headers={"Authorization": f"Bearer {system.key}"}
    )
    with workers:
        wait_for(
            lambda: sum(worker["is_healthy"] for worker in workers.get("/workers").json()["workers"]) == 2
        )
        assert [model["id"] for model in workers.get("/v1/models").json()["data"]] == ["tiny"]
    extensions = {"documents": [LEASE], "legalrag": {"as_of": "2025-01-01"}}
    replies = [system.chat(ROUTER, "What is the rent?", chat_template_kwargs=extensions).json() for _ in "ab"]

    for reply in (*replies, system.json("routed.json")):
        assert (reply["legalrag"]["sources"], reply["legalrag"]["route"]["as_of"]) == ([LEASE], "2025-01-01")
    assert sorted(chain for reply in replies for chain in "ab" if system.record(reply["id"], chain)) == [
        "a",
        "b",
    ]


def test_the_command_line_streams_through_the_router_with_its_source(system):
    (system.guide.folder / "lease.txt").write_text(LEASE["text"])
    printed = system.guide.run(
        f"legalrag ask 'What is the rent?' --source lease.txt --url {system.guide.url(ROUTER)}"
    )
    assert LEASE["text"] in printed


def test_the_router_still_drops_top_level_fields_as_the_guide_warns(system):
    assert (
        LEASE not in system.chat(ROUTER, "Quote section 1.", documents=[LEASE]).json()["legalrag"]["sources"]
    )


def test_an_answer_read_on_the_page_is_the_one_in_the_log(system, browser):  # noqa: F811
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(system.guide.url(REPLICA_B))
        page.get_by_label("API key or admin key").fill(system.admin_key)
        page.keyboard.press("Enter")
        page.get_by_label("Question").fill("Who travels free under section 2 of the Ferry Act?")
        with page.expect_response(f"**{CHAT_PATH}") as sent:
            page.keyboard.press("Enter")
        shown = page.locator(".reply:not([aria-busy]) .sentence").last.inner_text()
        record = system.record(sent.value.headers["x-request-id"], "b")

    assert record.summary.rollback_events > 0
    assert record.sentence_audit_trail[-1].text in shown


def test_the_chains_verify_against_a_checkpoint(system):
    system.guide.follow("Keep the log honest")
    assert len((system.guide.folder / "checkpoints.jsonl").read_text().splitlines()) == 2


def test_mirrored_traffic_gets_productions_answer_and_leaves_a_pair_and_a_record(system):
    system.guide.follow("Move the traffic over")
    system.guide.run(f"until curl -s -o /dev/null {system.guide.url(PROXY)}; do kill -0 $!; sleep 0.2; done")
    reply = system.chat(
        PROXY, f"What rent does {SECRET} pay?", documents=[LEASE], metadata={"session_id": "tenant"}
    )
    (pair,) = system.pairs(1)
    record = system.record(pair.ours.answer.id)

    assert reply.content == WHOLE and pair.mode == "mirrored"
    assert (record.retrieval_context.source_ids, record.session_id) == (["lease"], "tenant")
    assert not any(
        SECRET.encode() in file.read_bytes() for file in system.guide.folder.rglob("*.*") if file.is_file()
    )


def test_nothing_listens_beyond_loopback(system):
    assert listening_addresses(system.guide.shell.pid) == {"127.0.0.1"}


def test_the_gates_hold_back_a_cutover_with_no_evidence_and_cost_reads_the_same_log(system):
    printed = system.guide.follow("Move the traffic over")
    answers = list(read_records(system.guide.folder / "audit"))

    assert "not measured" in printed and "Cutover: not passed" in printed
    assert "break-even" in printed and f"{len(answers)} answers read" in printed
    assert system.chat(PROXY, "Who travels free?").content == WHOLE


def test_moved_traffic_is_verified_outlives_one_replica_and_falls_back_after_both(system):
    def kill(port):
        address = system.guide.url(port).rpartition(":")[2]
        jobs = psutil.Process(system.guide.shell.pid).children()
        (replica,) = (job for job in jobs if "serve" in job.cmdline() and address in job.cmdline())
        replica.kill()

    def ask():
        return system.chat(PROXY, "Quote section 3 of the Ferry Act.")

    system.guide.run("legalrag shadow --log-dir shadow/ --share 100%")
    moved = ask().json()
    kill(REPLICA_A)
    with_one = [ask().json() for _ in range(2)]
    kill(REPLICA_B)

    assert "three months" in moved["legalrag"]["text"] and system.record(moved["id"])
    assert all(system.record(reply["id"], "b") for reply in with_one)
    assert ask().content == WHOLE


def test_it_all_stops_and_the_killed_replicas_logs_are_whole(system):
    system.guide.follow("Stop")
    system.guide.run("legalrag audit erase audit/ --session tenant")
    system.guide.run("legalrag audit verify audit/ --checkpoint checkpoints.jsonl")

    assert psutil.Process(system.guide.shell.pid).children(recursive=True) == []
    assert sum(bool(record.erased_at) for record in read_records(system.guide.folder / "audit")) == 1
    assert system.guide.not_yet_run == {}
