import io
import json
from contextlib import contextmanager

import pytest

from legalrag_engine.cli import main
from legalrag_engine.judging.calibration import Calibration
from legalrag_engine.judging.cascade import Observation
from legalrag_engine.judging.nli import NliJudge
from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus
from legalrag_engine.routing import Router
from tests.judging.samples import HARBOUR, LANTERN

RIGHT, WRONG = "An appeal must be lodged within six weeks.", "An appeal must be lodged within nine weeks."


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def printed(capfd):
    return [json.loads(line) for line in capfd.readouterr().out.splitlines()]


@pytest.fixture
def corpus(tmp_path):
    rows = [
        {
            "instrument": d.id,
            "title": d.title.split(",")[0],
            "article": d.article,
            "text": d.text,
            "language": "en",
        }
        for d in (HARBOUR, LANTERN)
    ]
    build_corpus(write_rows(tmp_path / "law.jsonl", rows), tmp_path / "corpus", workers=1)
    return str(tmp_path / "corpus")


def test_check_judges_each_sentence_against_a_file(tmp_path, capfd):
    (tmp_path / "act.txt").write_text(HARBOUR.text)
    command = ["check", f"{RIGHT} {WRONG}", "--source", str(tmp_path / "act.txt"), "--judge", "rules"]
    assert main([*command, "--json"]) == 0
    right, wrong = printed(capfd)
    assert (right["status"], wrong["reason"]) == ("verified", "wrong_figure")
    assert "six weeks" in wrong["evidence"][0]["text"]
    assert main([*command, "--strict"]) == 3
    assert f"REJECTED  {WRONG}" in capfd.readouterr().out


def test_check_prints_one_line_a_row(tmp_path, capfd):
    rows = [{"source": HARBOUR.text, "sentence": text, "id": 1} for text in (WRONG, f"{RIGHT} {RIGHT}")]
    assert main(["check", "--batch", write_rows(tmp_path / "rows.jsonl", rows), "--judge", "rules"]) == 0
    assert [row["verdict"] for row in printed(capfd)] == ["CONTRADICTION", "ENTAILMENT"]


def test_check_finds_the_cited_provisions_in_a_corpus(corpus, capfd):
    cited = ("section 12 of the Harbour Act 2031", "section 7 of the Lantern Act 2029")
    text = " ".join(f"Under {provision}, {RIGHT.lower()}" for provision in cited)
    assert main(["check", text, "--corpus", corpus, "--judge", "rules", "--json"]) == 0
    assert [row["status"] for row in printed(capfd)] == ["verified", "rejected"]


def test_a_row_checked_by_a_server_is_as_good_as_its_worst_sentence(tmp_path, capfd, monkeypatch):
    @contextmanager
    def post(url, path, body):
        assert (path, body["legalrag"], body["documents"][0].text) == (
            "/v1/check",
            {"judge": "rules"},
            "Law.",
        )
        verdicts = [("ENTAILMENT", "verified"), ("CONTRADICTION", "rejected")]
        sentences = [{"text": "", "verdict": verdict, "status": status} for verdict, status in verdicts]
        yield io.BytesIO(json.dumps({"sentences": sentences}).encode())

    monkeypatch.setattr("legalrag_engine.cli.client.post", post)
    rows = write_rows(tmp_path / "rows.jsonl", [{"source": "Law.", "sentence": "One. Two."}])
    assert main(["check", "--batch", rows, "--url", "server", "--judge", "rules"]) == 0
    assert [(row["text"], row["status"]) for row in printed(capfd)] == [("One. Two.", "rejected")]


def test_the_router_says_which_statute_a_name_means(corpus, ruling):
    source = type(HARBOUR)(text=HARBOUR.text, id="s", instrument="harbour", article="12")
    with Corpus.open(corpus) as opened:
        router = Router(opened)
        assert ruling(f"Under section 12 of the Harbour Act, {RIGHT.lower()}", source, router=router) is None
        assert (
            ruling(f"Under section 12 of the Lantern Act, {RIGHT.lower()}", source, router=router)
            == "unknown_citation"
        )


@pytest.mark.parametrize("arguments", [[RIGHT], [" ", "--url", "x"], [RIGHT, "--source", "missing.txt"]])
def test_bad_input_gets_one_line(arguments, capfd):
    assert main(["check", *arguments]) == 1
    assert len(capfd.readouterr().err.splitlines()) == 1


def test_calibrate_saves_a_fit_and_reports_both_rates(tmp_path, capfd, monkeypatch):
    async def observe(self, case):
        features = dict.fromkeys(self.calibration.weights, 0.0)
        return Observation(
            features | {"entailed": 3.0 if "good" in case.claim.text else -3.0}, (), "not_stated"
        )

    monkeypatch.setattr(NliJudge, "observe", observe)
    labels = {"good": "supported", "bad": "unsupported"}
    rows = [
        {"source": f"Text {n}.", "sentence": f"It is {word}.", "label": labels[word]}
        for n in range(15)
        for word in labels
    ]
    assert (
        main(["calibrate", write_rows(tmp_path / "rows.jsonl", rows), "--out", str(tmp_path), "--json"]) == 0
    )
    (report,) = printed(capfd)
    assert report["caught"][0] == 1 and report["false_rejections"][0] <= 0.1
    assert Calibration.read(tmp_path / report["path"]).key.judge == "nli"
