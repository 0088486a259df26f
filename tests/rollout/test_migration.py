"""The whole migration, with the real server behind the proxy: mirror, label, gate, move over, and cost."""

import json

import openai
import pytest

from legalrag_engine.audit import find_record
from legalrag_engine.cli import main
from tests.rollout.endpoints import PRODUCTION_KEY, WHOLE, Endpoint, shadowing

BOUND = "How long is lost property kept under section 3 of the Ferry Act?"
AMBIGUOUS = "What does section 4 say?"


@pytest.fixture
def proxy(server, tmp_path):
    with (
        Endpoint() as production,
        shadowing(tmp_path, production.url, server.url, "--log-text", "all", key=server.key) as running,
    ):
        yield running


def printed(capsys, *arguments):
    status = main([*map(str, arguments)])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_from_mirroring_to_the_gates(server, proxy, tmp_path, capsys):
    assert proxy.ask(BOUND).content == WHOLE
    (bound,) = proxy.new_pairs(1)
    assert "production." in proxy.ask(AMBIGUOUS, stream=True).text
    (ambiguous,) = proxy.new_pairs(1)
    assert [(c.instrument, c.article) for c in bound.ours.answer.route.citations] == [
        ("fictional/ferry-act", "3")
    ]
    assert "three months" in bound.ours.text  # the tiny model's nonsense is cut, and the statute quoted
    assert ambiguous.ours.text.startswith("Which instrument")
    assert "section 4" not in repr(ambiguous.ours.answer)

    gates = ["gates", proxy.log_dir, "--audit-dir", server.audit_dir]
    _, rows = printed(capsys, *gates, "--sheet", 10)
    *questions, sentences = rows
    for sentence in sentences["sentences"]:
        sentence["supported"] = False
    for row in questions:
        asked = row["request"]["messages"][-1]["content"]
        row["collision"] = asked == AMBIGUOUS
        row["citations"] = [{"instrument": "fictional/ferry-act", "article": "3"}] if asked == BOUND else []
        row["better"] = "b" if row["a"] == "From production." else "a"
    labels = tmp_path / "labels.jsonl"
    labels.write_text("".join(json.dumps(row) + "\n" for row in rows))

    status, (report,) = printed(capsys, *gates, "--labels", labels, "--json")
    assert (status, {gate["status"] for gate in report["gates"]}) == (3, {"not measured"})
    lenient = ["--min-queries=1", "--min-labels=1", "--max-routing-p99-ms=1e6", "--max-latency-ratio=1e6"]
    status, (report,) = printed(capsys, *gates, "--labels", labels, "--json", *lenient)
    unmet = {gate["name"]: gate["status"] for gate in report["gates"] if gate["status"] != "passed"}
    assert (status, unmet) == (3, {"hours": "failed", "false_rejections": "not measured"})

    status, (cost,) = printed(capsys, "cost", "--audit-dir", server.audit_dir, "--output-tokens=9", "--json")
    origins = [
        cost["origins"][name] for name in ("input_tokens", "collision_rate", "output_tokens", "step_cost")
    ]
    assert (status, origins) == (0, ["audit log", "audit log", "given", "default"])
    assert cost["inputs"]["error_rate"] > 0


def test_moving_over_and_back(server, proxy):
    client = openai.OpenAI(base_url=f"{proxy.url}/v1", api_key=PRODUCTION_KEY, max_retries=0)
    asking = {"model": "m", "messages": [{"role": "user", "content": BOUND}], "max_tokens": 20}
    proxy.move(1)
    whole = client.chat.completions.create(**asking)
    with client.chat.completions.stream(**asking) as stream:
        streamed = stream.get_final_completion()
    assert "three months" in whole.choices[0].message.content == streamed.choices[0].message.content
    assert {pair.mode for pair in proxy.new_pairs(2)} == {"moved"}
    assert find_record(server.audit_dir, whole.legalrag["id"]).outcome == "answered"

    reply = proxy.ask("Who rows under section 4?", documents=[{"id": "rules", "text": "The mate rows."}])
    assert [source["id"] for source in reply.json()["legalrag"]["sources"]] == ["rules"]
    answer = proxy.new_pairs(1)[0].ours.answer
    assert (answer.route.status, answer.asked_user) == ("ambiguous", False)

    # Our server refuses what it cannot verify, so production answers.
    assert proxy.ask(BOUND, logit_bias={"1": 5}).content == WHOLE
    assert [(pair.mode, pair.ours.error) for pair in proxy.new_pairs(1)] == [("fell_back", "http_400")]

    proxy.move(0)
    assert client.chat.completions.create(**asking).choices[0].message.content == "From production."
    assert proxy.new_pairs(1)[0].mode == "mirrored"
