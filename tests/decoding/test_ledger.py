"""Both halves of the state machine together, with messages and verdicts arriving in any order."""

import asyncio
import random
from collections import deque
from contextlib import contextmanager

from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.decoding.draft import Draft
from legalrag_engine.decoding.ledger import Ledger
from legalrag_engine.decoding.messages import Ended, Keep, Resumed, Rewind, Start
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.settings import Sampling

WORDS = [b" runs", b" out", b" 14", b" wrong", b". Two", b". Three", b"? Four", b".\n\nFive"]
PIECES = [bytes([byte]) for byte in range(256)] + WORDS + [b""]
VOCABULARY = Vocabulary(PIECES, [len(PIECES) - 1])
CORRECTION = b"##"


class Wire:
    """A channel, with a Draft at its far end. Chance decides which side moves next."""

    def __init__(self, chance):
        self.chance = chance
        self.commands, self.events, self.verdicts = deque(), deque(), []
        self.draft = None

    @contextmanager
    def request(self, listener, *_):
        self.listener = listener
        yield "request"

    def send(self, command):
        self.commands.append(command)

    async def examine(self, drafted, unsettled):
        self.verdicts.append(verdict := asyncio.get_running_loop().create_future())
        await verdict
        return drafted, unsettled

    def step(self):
        move = self.chance.choice(["decode", "decode", "command", "event", "event", "verdict"])
        if move == "decode" and self.draft and not self.draft.ended:
            self.events += self.draft.push(self.chance.randrange(256, len(PIECES) - 1))
        elif move == "command" and self.commands:
            self.obey(self.commands.popleft())
        elif move == "event" and self.events:
            self.listener(self.events.popleft())
        elif move == "verdict" and self.verdicts:
            verdict = self.verdicts.pop(self.chance.randrange(len(self.verdicts)))
            if not verdict.cancelled():
                verdict.set_result(None)

    def obey(self, command):
        if isinstance(command, Start):
            self.draft = Draft(command, VOCABULARY, 10_000)
            return
        draft = self.draft
        assert (command.epoch, command.sentence) == (draft.epoch, draft.kept_sentences)
        if isinstance(command, Keep):
            draft.keep(command.verified)
        elif isinstance(command, Rewind):
            _, discarded = draft.cut(command.correction)
            self.events.append(Resumed("request", draft.epoch, discarded, True, 0, 0))
        assert b"wrong" not in spelled(draft.tokens[: draft.verified_tokens])


def spelled(tokens):
    return b"".join(PIECES[token] for token in tokens)


async def answer(wire, rewinds, leaves_after):
    """A sentence with the word "wrong" is cut while rewinds last, and then kept as unverified."""
    ledger, kept, epoch, since_cut = Ledger(wire, wire.examine), [], 0, []
    with ledger.generating([1], Sampling(max_tokens=40), watch_figures=True):
        while len(kept) < leaves_after and not isinstance(turn := await ledger.next(), Ended):
            drafted, (examined, unsettled) = turn
            assert examined is drafted and (drafted.epoch, drafted.sentence) == (epoch, len(kept))
            assert list(unsettled) == since_cut[len(since_cut) - len(unsettled) :]
            if "wrong" in drafted.text and epoch < rewinds:
                epoch, since_cut = (await ledger.rewind(list(CORRECTION))).epoch, []
            elif drafted.finished:
                ledger.keep(verified="wrong" not in drafted.text)
                kept.append(drafted.text)
                since_cut.append(drafted.text)
    return kept


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.integers(0, 2**32), st.integers(0, 8), st.sampled_from([1, 3, 100, 100]))
def test_what_is_kept_is_the_context_in_order_and_no_verdict_outlives_its_sentence(
    seed, rewinds, leaves_after
):
    async def run():
        wire = Wire(random.Random(seed))
        answering = asyncio.create_task(answer(wire, rewinds, leaves_after))
        for _ in range(100_000):
            if answering.done():
                break
            wire.step()
            await asyncio.sleep(0)
        kept = answering.result()
        while wire.commands:
            wire.obey(wire.commands.popleft())
        await asyncio.sleep(0)
        assert len(asyncio.all_tasks()) == 1
        return "".join(kept).encode(), len(kept), wire.draft

    kept, count, draft = asyncio.run(run())
    context = spelled(draft.tokens).replace(CORRECTION, b"")
    assert draft.kept_sentences == count
    assert context.startswith(kept) if count == leaves_after else context == kept
