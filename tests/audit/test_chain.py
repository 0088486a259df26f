import hashlib
import json
import shutil
import stat
import tempfile
from pathlib import Path

import jsonschema
import msgspec
import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.audit import find_record, read_records
from legalrag_engine.audit.chain import Chain
from legalrag_engine.audit.checkpoint import read_checkpoint, write_checkpoint
from legalrag_engine.audit.erasure import erase
from legalrag_engine.audit.hashing import seal
from legalrag_engine.audit.keys import Key
from legalrag_engine.audit.layout import segments
from legalrag_engine.audit.record import json_schema
from legalrag_engine.audit.selection import Selection
from legalrag_engine.audit.verification import verify_log
from legalrag_engine.errors import AuditError, InputError
from tests.audit.samples import SCHEMA, assert_sound, everything_in, fault_in, record, stored_lines, write_log

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def rewrite(folder, lines):
    first, *others = segments(folder)
    first.write_bytes(b"".join(line + b"\n" for line in lines))
    for path in others:
        path.unlink()


def leaves(value):
    """Each scalar's holder and key."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(item) if item and isinstance(item, dict | list) else [(value, key)]


def test_the_published_schema_is_the_records():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(json.dumps(json_schema())) == SCHEMA, (
        "run: legalrag audit schema > legalrag_engine/audit/record.schema.json"
    )


def test_the_documented_recipe_gives_the_same_hashes_and_signature(folder):
    text = "Árbol \u2028 “€” \U0001f41d"
    write_log(folder, [record(text)])
    stored = json.loads(stored_lines(folder)[0])

    def sha256(value):
        return "sha256:" + hashlib.sha256(rfc8785.dumps(value)).hexdigest()

    assert stored["text_hash"] == sha256(
        [text, None, None, None, [], stored["salt"], *[None] * 2, "act", text, text, None]
    )
    erase(folder, Selection(ids=[stored["query_id"]]))
    erased = json.loads(stored_lines(folder)[0])
    del erased["audit_hash"], erased["erased_at"]
    assert stored["audit_hash"] == sha256(erased)
    signed = json.loads((folder / "checkpoint.json").read_text())
    signature = bytes.fromhex(signed.pop("signature"))
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(signed["public_key"])).verify(
        signature, rfc8785.dumps(signed)
    )
    assert (signed["sequence"], signed["audit_hash"]) == (1, stored["audit_hash"])


@seeded
@given(st.lists(st.tuples(st.sampled_from(["write", "note", "finish", "erase", "crash", "stop"]), st.text())))
def test_after_any_history_the_chain_holds_each_query_once(history):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        chain, noted, expected = Chain(folder, segment_bytes=3000), [], {}
        for action, text in [*history, ("stop", "")]:
            if action == "write":
                chain.commit([new := record(text)])
                expected[new.query_id] = "answered"
            elif action == "note":
                chain.note([new := record(text, outcome="interrupted")], durable=False)
                noted.append(new.query_id)
                expected[new.query_id] = "interrupted"
            elif action == "finish" and noted:
                chain.commit([new := record(text, query_id=noted.pop(len(text) % len(noted)))])
                expected[new.query_id] = "answered"
            elif action == "erase":
                erase(folder, Selection(ids=list(expected)[::2] or ["none"]))
            elif action == "crash":
                chain._release()
                with segments(folder)[-1].open("ab") as file:
                    file.write(msgspec.json.encode(record(text))[: 10 * len(text)][:-1])
            elif action == "stop":
                chain.close()
            if action in ("crash", "stop"):
                chain, noted = Chain(folder, segment_bytes=3000), []
        chain.close()
        assert sorted((r.query_id, r.outcome) for r in read_records(folder)) == sorted(expected.items())
        assert_sound(folder)


@settings(seeded, max_examples=200)
@given(st.data())
def test_any_one_change_is_pinned_on_the_first_record_that_it_touches(six_records, data):
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(six_records, Path(name, "copy"))
        lines = stored_lines(folder)
        at = data.draw(st.integers(0, 5))
        change = data.draw(
            st.sampled_from(["edit", "add", "rehash", "garble", "remove", "cut", "swap", "repeat"])
        )
        stored, expected = json.loads(lines[at]), ("edited", at + 1)
        if change == "edit":
            changeable = [leaf for leaf in leaves(stored) if leaf[1] != "erased_at"]
            holder, key = data.draw(st.sampled_from(changeable))
            holder[key] = holder[key] + 1 if type(holder[key]) in (int, float) else f"{holder[key]}x"
            lines[at] = json.dumps(stored).encode()
        elif change == "add":
            lines[at] = (
                data.draw(st.sampled_from([b'{"approved":true,', b'{"outcome":"failed",'])) + lines[at][1:]
            )
        elif change == "rehash":
            lines[at] = seal(record("forged"), at + 1, stored["previous_hash"]).rstrip()
        elif change == "garble":
            lines[at] = lines[at][: data.draw(st.integers(1, 100))]
        elif change in ("remove", "cut"):
            del lines[at : at + 1 if change == "remove" else None]
            expected = ("removed", at + 1)
        elif change == "swap":
            at = min(at, 4)
            lines.insert(data.draw(st.integers(at + 1, 5)), lines.pop(at))
            expected = ("reordered", at + 1)
        else:
            lines.insert(at, lines[at])
            expected = ("reordered", at + 2)
        rewrite(folder, lines)
        assert fault_in(folder) == expected


@pytest.fixture(scope="module")
def six_records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six")
    records = write_log(folder, [record(f"Sentence {n}.") for n in range(6)], segment_bytes=2000)
    erase(folder, Selection(ids=[records[2].query_id]))
    assert len(segments(folder)) > 1 and fault_in(folder) is None
    return folder


def test_a_checkpoint_kept_elsewhere_reveals_a_cut_that_was_signed_again(folder):
    write_log(folder, [record() for _ in range(3)])
    kept = read_checkpoint(folder)
    rewrite(folder, stored_lines(folder)[:1])
    (folder / "checkpoint.json").unlink()
    assert fault_in(folder) == ("checkpoint", None)
    with pytest.raises(InputError, match=r"has lost its checkpoint\.json"):
        Chain(folder)
    write_checkpoint(folder, Key.read(folder), 1, next(read_records(folder)).audit_hash)
    assert fault_in(folder) is None
    assert fault_in(folder, kept) == ("removed", 2)
    write_log(folder, [record() for _ in range(3)])
    assert fault_in(folder, kept) == ("edited", 3)


def test_a_restart_does_not_sign_away_a_cut_tail(folder):
    write_log(folder, [record() for _ in range(3)])
    rewrite(folder, stored_lines(folder)[:2])
    write_log(folder, [record()])
    assert fault_in(folder) == ("removed", 3)


@pytest.mark.parametrize(("end", "problem"), [(b"", "removed"), (b"\n", "edited")])
def test_a_restart_leaves_a_damaged_last_record_as_it_is(folder, end, problem):
    write_log(folder, [record(), record()])
    (path,) = segments(folder)
    path.write_bytes(damaged := path.read_bytes()[:-5] + end)
    for _ in range(2):
        write_log(folder, [record()])
    assert path.read_bytes() == damaged and fault_in(folder) == (problem, 2)


def test_a_checkpoint_must_be_signed_and_by_the_right_key(folder):
    write_log(folder, [record()])
    own = read_checkpoint(folder)
    assert fault_in(folder, public_key=own.public_key) is None
    assert fault_in(folder, public_key="00" * 32) == ("checkpoint", None)
    assert fault_in(folder, msgspec.structs.replace(own, sequence=0)) == ("checkpoint", None)


def test_a_whole_chain_that_is_gone_is_missed(tmp_path):
    for name in "abc":
        write_log(tmp_path / name, [record()])
    kept = [read_checkpoint(tmp_path / name) for name in "abc"]
    assert not any(report.fault for report in verify_log(tmp_path, kept))
    shutil.rmtree(tmp_path / "b")
    assert [report.fault.problem for report in verify_log(tmp_path, kept) if report.fault] == ["removed"]


def test_the_oldest_files_can_be_retired(folder):
    write_log(folder, [record() for _ in range(4)], segment_bytes=1)
    oldest = [path for path in segments(folder) if path.stat().st_size][:2]
    for path in oldest:
        path.unlink()
    assert fault_in(folder) == ("removed", 1)
    assert fault_in(folder, start=3) is None
    assert fault_in(folder, start=2) == ("removed", 2)


@pytest.mark.parametrize("start", [1, 100])
def test_no_line_before_the_start_goes_unchecked(folder, start):
    write_log(folder, [record()])
    rewrite(folder, [seal(record("Forged."), 0, None).rstrip(), *stored_lines(folder)])
    assert fault_in(folder, start=start) == ("reordered", 1)


def test_reopening_reads_only_the_last_file(folder):
    write_log(folder, [record() for _ in range(4)], segment_bytes=1)
    for path in segments(folder)[:-1]:
        path.unlink()
        path.mkdir()  # reading it would raise
    (added,) = write_log(folder, [record()])
    assert added.sequence == 5


def test_erasure_leaves_the_text_nowhere_and_the_writer_running(folder):
    chain = Chain(folder)
    secret, other = record("Mrs Quux is insolvent.", session_id="quux"), record()
    chain.note([secret], durable=True)
    chain.commit([secret, other])
    assert erase(folder, Selection(session="quux")).erased == 1
    assert "quux" not in everything_in(folder).lower()
    chain.commit([record()])
    chain.close()
    assert_sound(folder)
    assert [bool(r.erased_at) for r in read_records(folder)] == [True, False, False]
    assert find_record(folder, secret.query_id).sentence_audit_trail[0].verdict == "ENTAILMENT"
    assert find_record(folder, other.query_id) == other
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700, 0o600}


def test_one_writer_holds_a_chain(folder, auditor):
    with pytest.raises(AuditError, match="another process is writing"):
        Chain(folder)


def test_a_log_saved_again_by_an_editor_still_verifies_and_reopens(folder):
    write_log(folder, [record("Año."), record()])
    respelled = (json.dumps(json.loads(line), sort_keys=True).encode() for line in stored_lines(folder))
    segments(folder)[0].write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(respelled))
    assert fault_in(folder) is None
    write_log(folder, [record()])
    assert fault_in(folder) is None and len(list(read_records(folder))) == 3


def test_a_later_format_is_named(folder):
    write_log(folder, [record()])
    rewrite(folder, [stored_lines(folder)[0].replace(b'"format":1', b'"format":2')])
    for reader in (Chain, lambda folder: list(read_records(folder))):
        with pytest.raises(InputError, match="audit format 2"):
            reader(folder)
