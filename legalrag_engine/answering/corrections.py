"""What the model reads in place of a rejected sentence. The reader never sees it."""

from collections.abc import Awaitable, Callable

from msgspec import Struct
from msgspec.structs import replace

from legalrag_engine.answering.phrases import phrases_in
from legalrag_engine.answering.prompts import plain
from legalrag_engine.errors import InputError
from legalrag_engine.judging import Claim, Judgement, answering_passage


class Rejection(Struct, frozen=True):
    claim: Claim
    judgement: Judgement
    passage: str  # the one that decided the verdict, or the closest
    retry: int  # how often this sentence has been rewritten already
    language: str | None


class UserTurn(Struct, frozen=True):
    """End the reply at the cut, say this as the user, and let the model reply again."""

    text: str
    opening: str = ""  # the first words of that reply, which the reader does not see either


class Prefix(Struct, frozen=True):
    """Put this into the reply at the cut, and let the model go on from it."""

    text: str


# Any function or callable object, plain or async. A string stands for a Prefix.
Correction = Callable[[Rejection], UserTurn | Prefix | str | Awaitable[UserTurn | Prefix | str]]


def restate(rejection: Rejection) -> UserTurn:
    """Open the reply with "The source says:". A model that cannot paraphrase law can still repeat it."""
    claim = rejection.claim
    answering = answering_passage(claim.question, claim.sources)
    if answering is None and not claim.previous:
        return short(rejection)  # a true passage would pass for an answer
    if answering and not (claim.previous or rejection.retry or rejection.judgement.reason == "wrong_figure"):
        rejection = replace(rejection, passage=answering.text)
    # The passage comes last, or the model goes on to repeat what follows it.
    opening = phrases_in(rejection.language).passage.format(passage="")
    return UserTurn(f"{short(rejection).text}\n\n{_passage(rejection)}", opening)


def turn(rejection: Rejection) -> UserTurn:
    # The passage comes first: the next retry then keeps its KV.
    return UserTurn(f"{_passage(rejection)}\n\n{short(rejection).text}")


def short(rejection: Rejection) -> UserTurn:
    phrases = phrases_in(rejection.language)
    lines = [rejection.claim.question, phrases.insist[rejection.retry % len(phrases.insist)]]
    if rejection.claim.previous:
        lines.append(phrases.carry_on)
    return UserTurn("\n".join(lines))


def prefix(rejection: Rejection) -> Prefix:
    return Prefix(f"\n{_passage(rejection)}\n{phrases_in(rejection.language).therefore}\n")


def _passage(rejection: Rejection) -> str:
    return phrases_in(rejection.language).passage.format(passage=plain(rejection.passage))


CORRECTIONS: dict[str, Correction] = {"restate": restate, "turn": turn, "short": short, "prefix": prefix}


def resolve_correction(spec: object) -> Correction:
    if callable(spec):
        return spec
    if not isinstance(spec, str) or spec not in CORRECTIONS:
        raise InputError(f"unknown correction {spec!r}: choose from {', '.join(CORRECTIONS)}")
    return CORRECTIONS[spec]
