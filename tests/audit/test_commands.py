import csv
import io
import json
from datetime import UTC, datetime

import pytest

from legalrag_engine.answering.grounding import Grounder
from legalrag_engine.audit import read_records
from legalrag_engine.audit.layout import segments
from legalrag_engine.cli import main
from tests.audit.samples import assert_sound, everything_in, record, write_log

AWKWARD = ["=1+1", "+34 91 000", "-5 days", "@home", " \t=A1", 'He said "sí",\nthen left.']


@pytest.fixture
def run(capfd):
    def run(*arguments):
        status = main([*map(str, arguments)])
        return status, *capfd.readouterr()

    return run


def test_verify_names_the_edited_record_and_fails(run, folder):
    records = write_log(folder, [record(), record("Within 40 days."), record()])
    assert run("audit", "verify", folder)[:2] == (
        0,
        f"{folder}: intact: 3 records, signed through record 3\n",
    )
    (path,) = segments(folder)
    path.write_text(path.read_text().replace("40 days", "14 days"))
    status, out, _ = run("audit", "verify", folder)
    assert status == 1 and "record 2 was edited" in out and records[1].query_id in out and "line 2" in out
    assert json.loads(run("audit", "verify", folder, "--json")[1])["fault"]["sequence"] == 2


def test_a_printed_checkpoint_reveals_a_log_put_back_from_an_older_copy(run, folder, tmp_path):
    write_log(folder, [record()])
    older = {path: path.read_bytes() for path in folder.iterdir()}
    write_log(folder, [record()])
    (kept := tmp_path / "kept.json").write_text(run("audit", "checkpoint", folder)[1])
    assert run("audit", "verify", folder, "--checkpoint", kept)[0] == 0
    for path, content in older.items():
        path.write_bytes(content)
    status, out, _ = run("audit", "verify", folder, "--checkpoint", kept)
    assert status == 1 and "record 2 was removed" in out


@pytest.mark.parametrize(("rows", "column"), [("query", "answer_text"), ("sentence", "subspan_text")])
def test_export_keeps_text_as_text(run, folder, rows, column):
    write_log(folder, [record(text) for text in AWKWARD])
    out = run("audit", "export", folder, "--rows", rows)[1]
    cells = [row[column] for row in csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))]
    assert cells == [*(f"'{text}" for text in AWKWARD[:-1]), AWKWARD[-1]]
    exported = run("audit", "export", folder, "--json")[1].splitlines()
    assert [json.loads(line)["answer_text"] for line in exported] == AWKWARD


def test_records_are_chosen_by_date(run, folder):
    write_log(folder, [record(timestamp=datetime(2026, month, 1, tzinfo=UTC)) for month in (1, 2, 3)])
    out = run(
        "audit", "show", folder, "--since", "1 February 2026", "--before", "2026-03-01T00:00", "--json"
    )[1]
    assert json.loads(out)["sequence"] == 2


def test_show_prints_no_control_characters(run, folder):
    _, wanted = write_log(folder, [record(), record("Red \x1b[31m\n#9 forged")])
    out = run("audit", "show", folder, f"chatcmpl-{wanted.query_id}")[1]
    assert out.startswith(f"#2 {wanted.query_id}") and "\x1b" not in out and "\n#9" not in out


def test_ask_grounds_once_and_its_record_can_be_found_and_erased_by_its_question(run, folder, monkeypatch):
    question, grounded, ground = "Quote section 4 of the Ferry Act for Mrs Quux", [], Grounder.ground
    monkeypatch.setattr(Grounder, "ground", lambda *given: grounded.append(1) or ground(*given))
    _, out, err = run("ask", question, "--audit-dir", folder, "--json")
    run("ask", "What does section 4 say?", "--audit-dir", folder)
    assert len(grounded) == 2 and "Loading" not in err and "Quux" not in everything_in(folder)

    shown = json.loads(run("audit", "show", folder, "--question", question, "--json")[1])
    answer = json.loads(out)
    assert (shown["query_id"], shown["answer_text"], shown["interface"]) == (
        answer["id"],
        answer["text"],
        "cli",
    )
    assert run("audit", "erase", folder, "--question", question)[1] == "Erased the text of 1 record.\n"
    assert "half the fare" not in everything_in(folder)
    assert_sound(folder)
    quoted, asked_back = read_records(folder)
    assert (
        quoted.retrieval_context.sources[0].instrument
        == quoted.routing.bound_statute
        == "fictional/ferry-act"
    )
    assert (asked_back.outcome, asked_back.routing.human_disambiguation_required) == ("refused", True)
    assert len(quoted.routing.collision_set) == len(asked_back.routing.collision_set) == 3


def test_a_damaged_line_does_not_stop_an_erasure_in_the_default_folder(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    folder = tmp_path / "legalrag" / "audit" / "chain-1"
    (secret,) = write_log(folder, [record("Mrs Quux.")])
    (path,) = segments(folder)
    path.write_text(f"garbled\n{path.read_text()}")
    status, out, err = run("audit", "erase", secret.query_id)
    assert (status, out) == (1, "Erased the text of 1 record.\n") and "line 1" in err
    assert path.read_text().startswith("garbled\n") and "Quux" not in everything_in(folder)


def test_bad_input_gets_one_line(run, folder, tmp_path):
    write_log(folder, [record()])
    (empty := tmp_path / "empty").mkdir()
    for arguments, cause in [
        (["verify", tmp_path / "nowhere"], "no such folder"),
        (["verify", empty], "not an audit log"),
        (["export", empty], "not an audit log"),
        (["verify", folder, "--checkpoint", segments(folder)[0]], "line 1"),
        (["show", folder, "abc"], "no such record"),
        (["erase", folder], "say what to erase"),
        (["erase", folder, "--before", "01/02/2026"], "can be two days"),
    ]:
        status, out, err = run("audit", *arguments)
        assert (status, out, err.count("\n")) == (1, "", 1) and cause in err
