"""Records and logs to test with."""

import json
import uuid
from datetime import UTC, datetime
from importlib.resources import files

import jsonschema

from legalrag_engine.audit.chain import Chain
from legalrag_engine.audit.layout import segments
from legalrag_engine.audit.record import Record, Step, Subspan
from legalrag_engine.audit.verification import verify_log

SCHEMA = json.loads(files("legalrag_engine.audit").joinpath("record.schema.json").read_text())


def record(text="A claim must be made within 14 days.", **fields):
    span = Subspan(source_index=0, chunk_id="act", char_range=(0, len(text)), subspan_text=text)
    step = Step(
        sentence_index=0,
        text=text,
        verdict="ENTAILMENT",
        reason=None,
        confidence=1.0,
        source_subspan=span,
        other_subspans=[],
        action="released",
    )
    usual = {
        "query_id": uuid.uuid4().hex,
        "timestamp": datetime.now(UTC),
        "kind": "answer",
        "interface": "library",
        "outcome": "answered",
        "engine_version": "0",
        "sentence_audit_trail": [step],
        "answer_text": text,
    }
    return Record(**usual | fields)


def write_log(folder, records, **options):
    chain = Chain(folder, **options)
    for each in records:
        chain.commit([each])
    chain.close()
    return records


def stored_lines(folder):
    return [line for path in segments(folder) for line in path.read_bytes().splitlines()]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir()).decode()


def fault_in(folder, *kept, **options):
    (report,) = verify_log(folder, kept, **options)
    return report.fault and (report.fault.problem, report.fault.sequence)


def assert_sound(folder):
    assert fault_in(folder) is None
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for line in stored_lines(folder):
        validator.validate(json.loads(line))
