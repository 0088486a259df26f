import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from legalrag_engine.audit.record import Record, Routing, Step
from legalrag_engine.cli import main
from legalrag_engine.errors import InputError
from legalrag_engine.rollout.gates import Thresholds, decide
from legalrag_engine.rollout.labels import Label, LabelledSentence, sample, sheet
from legalrag_engine.rollout.observations import observe
from legalrag_engine.rollout.pairs import Binding, Outcome, Pair, Provision, Reply, Usage, read_pairs

START = datetime(2026, 1, 1, tzinfo=UTC)
CITED = [Provision("ferry", "4")]
LABELLED = {"missed_collisions", "binding_accuracy", "errors_caught", "false_rejections", "quality"}


class Traffic:
    """Four days that pass every gate at its default. Every other question is ambiguous."""

    def __init__(self):
        self.pairs = [self._pair(number) for number in range(2000)]
        self.records = [self._record(number) for number in range(2000)]
        sentences = [LabelledSentence("Right.", True), LabelledSentence("Wrong.", False)]
        self.labels = [
            Label(str(n), bool(n % 2), [] if n % 2 else CITED, "tie", None if n % 2 else sentences)
            for n in range(200)
        ]

    def not_passed(self, **thresholds):
        seen = observe(self.pairs, self.records, {label.id: label for label in self.labels})
        report = decide(seen, Thresholds(**thresholds))
        statuses = {gate.name: gate.status for gate in report.gates if gate.status != "passed"}
        assert report.passed == (not statuses)
        return statuses

    def _pair(self, number):
        route = Binding("ambiguous") if number % 2 else Binding("bound", CITED)
        answer = Outcome(f"answer {number}", route, usage=Usage(0 if number % 2 else 500))
        answer.asked_user = route.status == "ambiguous"
        return Pair(
            format=1,
            id=str(number),
            timestamp=START + timedelta(minutes=3 * number),
            mode="mirrored",
            stream=False,
            request=None,
            production=Reply(text="Theirs.", total_ms=1000),
            ours=Reply(text="Ours.", total_ms=1 if number % 2 else 900, answer=answer),
        )

    def _record(self, number):
        blank = dict.fromkeys(("reason", "confidence", "source_subspan"))
        trail = [
            Step(sentence_index=0, text=text, verdict=verdict, action=action, other_subspans=[], **blank)
            for text, verdict, action in [
                ("Wrong.", "CONTRADICTION", "cut"),
                ("Right.", "ENTAILMENT", "released"),
            ]
        ]
        routing = dict.fromkeys(Routing.__struct_fields__) | {"routing_latency_ms": 0.1}
        return Record(
            query_id=f"answer {number}",
            timestamp=START,
            kind="answer",
            interface="http",
            outcome="answered",
            engine_version="0",
            routing=Routing(**routing),
            sentence_audit_trail=trail,
        )


@pytest.fixture
def traffic():
    return Traffic()


def write(path, rows):
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return path


def test_good_traffic_passes(traffic):
    assert traffic.not_passed() == {}


def test_no_gate_passes_without_its_labels_or_records(traffic):
    traffic.labels = [Label(label.id) for label in traffic.labels]  # a sheet that nobody filled in
    assert traffic.not_passed() == dict.fromkeys(LABELLED, "not measured")
    traffic.records = []
    assert traffic.not_passed() == dict.fromkeys({*LABELLED, "routing_p99_ms"}, "not measured")


@pytest.mark.parametrize("count", [0, 99])
def test_no_gate_passes_on_too_little(traffic, count):
    traffic.pairs, traffic.labels = traffic.pairs[:count], traffic.labels[:count]
    assert [*traffic.not_passed().values()] == ["not measured"] * 9


def test_two_bursts_a_week_apart_are_not_a_week_observed(traffic):
    for number, pair in enumerate(traffic.pairs):
        pair.timestamp = START + timedelta(days=7 * (number % 2), seconds=number)
    assert traffic.not_passed() == {"hours": "failed"}


def test_one_missed_collision_fails_however_few_the_labels(traffic):
    traffic.pairs[1].ours.answer.asked_user = False
    assert traffic.not_passed() == {"missed_collisions": "failed"}
    assert traffic.not_passed(max_missed_collisions=1) == {}
    assert traffic.not_passed(min_labels=5000)["missed_collisions"] == "failed"


@pytest.mark.parametrize(
    ("gate", "tolerated", "spoil"),
    [
        ("binding_accuracy", 2, lambda pair, *_: setattr(pair.ours.answer, "route", Binding("no_citation"))),
        ("routing_p99_ms", 20, lambda _, record, __: setattr(record.routing, "routing_latency_ms", 26)),
        ("errors_caught", 5, lambda _, r, __: setattr(r.sentence_audit_trail[0], "verdict", "NEUTRAL")),
        (
            "false_rejections",
            5,
            lambda _, r, __: setattr(r.sentence_audit_trail[1], "verdict", "CONTRADICTION"),
        ),
        ("quality", 0, lambda _, __, label: setattr(label, "better", "production")),
        ("latency_ratio", 50, lambda pair, *_: setattr(pair.ours, "total_ms", 1001)),
    ],
)
def test_each_gate_fails_just_beyond_its_threshold(traffic, gate, tolerated, spoil):
    for number in range(0, 2 * tolerated + 1, 2):
        assert number < 2 * tolerated or traffic.not_passed() == {}
        spoil(traffic.pairs[number], traffic.records[number], traffic.labels[number])
    assert traffic.not_passed() == {gate: "failed"}


def test_requests_that_our_server_did_not_answer_count_against_it(traffic):
    for pair in traffic.pairs[201:243:2]:
        pair.ours = Reply(error="mirror_full")
    assert traffic.not_passed() == {"failures": "failed"}


def test_the_sheet_is_blind_and_its_letters_are_read_back(traffic):
    chosen = sample(traffic.pairs, 120)
    assert chosen[:50] == sample(reversed(traffic.pairs), 50)
    rows = msgspec.to_builtins([*sheet(chosen, {record.query_id: record for record in traffic.records})])
    assert {row["a"] for row in rows[:120]} == {"Ours.", "Theirs."}
    assert not any(word in json.dumps(rows) for word in ("CONTRADICTION", "cut", "bound", "ambiguous"))
    assert all(("a" in row) != ("sentences" in row) for row in rows)
    for preferred, status in [("Ours.", None), ("Theirs.", "failed")]:
        filled = [row | {"better": "a" if row["a"] == preferred else "b"} for row in rows[:120]]
        traffic.labels = msgspec.convert(filled, list[Label])
        assert traffic.not_passed().get("quality") == status


def test_a_log_is_read_once_whole_and_in_its_own_format(traffic, tmp_path):
    file = write(tmp_path / "pairs-1.jsonl", traffic.pairs[:3])
    whole = file.read_bytes()
    (tmp_path / "pairs-copy.jsonl").write_bytes(
        b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n") + whole[:50]
    )
    assert [*read_pairs(tmp_path)] == traffic.pairs[:3]
    for damaged, complaint in [
        (whole[:50] + whole, "line 1"),
        (whole.replace(b":1,", b":2,", 1), "format 2"),
    ]:
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=complaint):
            [*read_pairs(tmp_path)]


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [
        ([{"id": "other", "better": "a"}], "not in the log"),
        ([{"id": "1", "better": "a"}, {"id": "1", "better": "b"}], "two different labels"),
        ([{"id": "1", "better": "both"}], "line 1"),
    ],
)
def test_bad_labels_get_one_line(traffic, tmp_path, capsys, labels, complaint):
    write(tmp_path / "pairs-1.jsonl", traffic.pairs[:3])
    assert main(["gates", str(tmp_path), "--labels", str(write(tmp_path / "labels.jsonl", labels))]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line


def test_the_command_exits_with_3_unless_every_gate_passed(traffic, tmp_path, capsys):
    write(tmp_path / "pairs-1.jsonl", traffic.pairs)
    assert main(["gates", str(tmp_path), "--min-hours", "100"]) == 3
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "hours failed 99.95 h ≥ 100.00 h 2,000 answers" in lines
    assert "quality not measured - ≥ 50.00% 0 of 100 labelled comparisons" in lines
    assert lines[-1] == "Cutover: not passed."
