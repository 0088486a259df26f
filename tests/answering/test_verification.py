"""What is done with each verdict, for texts that the tiny model cannot be made to write.

The scheduler's own Draft splits them. tests/engine and tests/runtime run the same loop on the real scheduler.
"""

import asyncio
from contextlib import contextmanager
from types import SimpleNamespace

from legalrag_engine import Document, Judgement
from legalrag_engine.answering.grounding import Grounding
from legalrag_engine.answering.transcript import Transcript
from legalrag_engine.answering.verification import Verification
from legalrag_engine.decoding.draft import Draft
from legalrag_engine.decoding.messages import Keep, Resumed, Rewind, Start
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.judging import Judges
from legalrag_engine.settings import Settings

LAW = Document(id="act", text="A claim must be made within 14 days. Children travel free.")
END = 256


class Script:
    """Writes one text in each epoch, a byte on each turn of the loop."""

    def __init__(self, *texts):
        self.texts = texts

    @contextmanager
    def request(self, listener):
        self.listener = listener
        yield "r"
        self.writer.cancel()

    def send(self, command):
        if isinstance(command, Keep):
            return self.draft.keep(command.verified)
        if isinstance(command, Start):
            self.draft = Draft(command, Vocabulary([bytes([n]) for n in range(256)] + [b""], [END]), 4096)
        elif isinstance(command, Rewind):
            self.writer.cancel()
            self.listener(Resumed("r", command.epoch + 1, self.draft.cut(command.correction)[1], True, 0, 0))
        self.writer = asyncio.create_task(self.write(self.texts[self.draft.epoch]))

    async def write(self, text):
        for token in [*text.encode(), END]:
            for event in self.draft.push(token):
                self.listener(event)
            await asyncio.sleep(0)


def answer(*texts, judge="rules", second_opinion=None, **options):
    async def escalate(_):
        return second_opinion

    async def run():
        grounding = Grounding("When must I claim?", "en", sources=(LAW,))
        chat = SimpleNamespace(user_turn=lambda _: [0], text=lambda _: [0])
        model = SimpleNamespace(channel=Script(*texts), chat=chat, info=SimpleNamespace(max_context=4096))
        transcript, settings = Transcript(grounding, trace=True), Settings().updated(options)
        verification = Verification(model, Judges().resolve(judge), escalate, grounding, settings, transcript)
        async for _ in verification.run([0]):
            pass
        return transcript.close()[-1].answer

    return asyncio.run(run())


def test_a_figure_that_no_source_holds_is_cut_before_its_sentence_ends():
    wrong = "A claim must be made within 30 days of the day on which the ferry was due to arrive in port."
    result = answer(wrong, "A claim must be made within 14 days.")
    assert result.text == "A claim must be made within 14 days."
    assert (result.trace[0].reason, "port" in result.trace[0].text) == ("wrong_figure", False)


def test_a_rewritten_sentence_keeps_its_place_and_a_repeat_is_left_out():
    result = answer(
        "Children travel free.\n\nA claim must be made within 30 days.",
        "Children travel free. A claim must be made within 14 days.",
    )
    assert result.text == "Children travel free.\n\nA claim must be made within 14 days."
    assert (result.rollbacks, result.human_intervention_required) == (1, False)


def test_a_correction_that_the_model_reads_back_is_not_shown():
    echo = "A claim must be made within 14 days.\nWhen must I claim?\nAnswer from the source alone."
    result = answer("A claim must be made within 30 days.", echo)
    assert (result.text, result.rollbacks) == ("A claim must be made within 14 days.", 1)


def test_a_model_that_stops_instead_of_rewriting_leaves_the_fallback():
    result = answer("Children travel free. A claim must be made within 30 days.", "Children travel free.")
    assert [sentence.status for sentence in result.sentences] == ["verified", "quoted"]
    assert result.human_intervention_required


def test_a_lead_in_with_nothing_after_it_is_no_answer():
    assert answer("The answer is:").sentences[-1].status == "quoted"


def test_a_second_opinion_can_release_an_exhausted_sentence_but_not_an_unjudged_one():
    options = {"max_retries": 0, "second_opinion": Judgement("ENTAILMENT", escalated=True)}
    overruled = answer("Minors ride gratis.", judge=lambda _: Judgement("CONTRADICTION"), **options)
    unjudged = answer("Minors ride gratis.", judge=lambda _: 1 / 0, **options)
    assert (overruled.sentences[0].status, unjudged.sentences[0].status) == ("verified", "quoted")
    assert (overruled.trace[-1].escalated, unjudged.trace[-1].escalated) == (True, False)


def test_a_sentence_that_the_token_limit_cuts_is_withheld():
    shown = "Children travel free. A claim must be made"
    result = answer(f"{shown} within 14 days.", max_tokens=len(shown))
    assert (result.text, result.finish_reason, result.rollbacks) == ("Children travel free.", "length", 0)
    assert result.trace[-1].reason == "unfinished"


def test_a_first_sentence_that_the_token_limit_cuts_is_written_again():
    result = answer("A claim must be made within 14 days.", "Children travel free.", max_tokens=25)
    assert (result.text, result.rollbacks) == ("Children travel free.", 1)


def test_a_reworded_repeat_is_left_out_and_costs_no_rollback():
    rule = "A claim must be made within 14 days."
    result = answer("You have 30 days.", f"{rule} So a claim must be made within fourteen days.")
    assert (result.text, result.rollbacks) == (rule, 1)
