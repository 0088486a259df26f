"""What the clients saw, held against the audit log and against the answers of an idle server."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from legalrag_engine.audit import Record
from soaking.judge import PASS_BELOW, score
from soaking.traffic import Call


def count_faults(calls: Sequence[Call], records: Sequence[Record]) -> dict[str, int]:
    """Each count should be zero."""
    by_session = {record.session_id: record for record in records}
    sessions = Counter(record.session_id for record in records if record.session_id)
    # A client that leaves before its body is read has a record too, but no session in it.
    nameless = len(records) - sessions.total()
    unmatched = sum(call.session not in by_session for call in calls)
    pairs = [(call, by_session[call.session]) for call in calls if call.session in by_session]
    return {
        "requests_without_one_record": abs(unmatched - nameless) + sessions.total() - len(sessions),
        "unverified_sentences": sum(_unverified(call, record) for call, record in pairs),
        "text_not_in_its_record": sum(not _was_recorded(call, record) for call, record in pairs),
        "unanswered": sum(not (call.hang_up or call.answer or call.status in (429, 503)) for call in calls),
    }


def _unverified(call: Call, record: Record) -> int:
    shown = [step for step in record.sentence_audit_trail if step.action in ("released", "marked")]
    return sum(not step.confidence == score(call.wording, step.text or "") < PASS_BELOW for step in shown)


def _was_recorded(call: Call, record: Record) -> bool:
    if call.answer:
        released = [
            step.text for step in record.sentence_audit_trail if step.action in ("released", "quoted")
        ]
        sentences = [sentence["text"] for sentence in call.answer["sentences"]]
        return (call.text, sentences, call.answer["id"]) == (record.answer_text, released, record.query_id)
    return (record.answer_text or "").startswith(call.text)


def departures(
    calls: Sequence[Call], alone: Sequence[Call], records: Sequence[Record]
) -> Counter[tuple[int, str]]:
    """How often an answer first left the idle server's at each (question, sentence of the idle answer).

    Decoding is greedy, so until a judge fails each attempt is the same. Another's KV would change it.
    """
    trails = {record.session_id: record.sentence_audit_trail for record in records}
    found: Counter[tuple[int, str]] = Counter()
    for call in calls:
        trail = trails.get(call.session, [])
        judged = [step.text for step in takewhile(lambda step: step.verdict, trail)]
        expected = [step.text for step in trails[alone[call.question].session]]
        undisturbed = call.answer and len(judged) == len(trail)
        pairs = zip_longest(judged, expected if undisturbed else expected[: len(judged)], fillvalue="")
        found.update([(call.question, theirs) for ours, theirs in pairs if ours != theirs][:1])
    return found
