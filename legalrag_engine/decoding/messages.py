"""What the front and the scheduler say to each other.

An epoch is the stretch of a request between two rewinds. Decoding runs ahead of the verdicts,
so each side ignores what is tagged with an epoch that has been cut.
"""

from typing import Literal

from msgspec import Struct

from legalrag_engine.results.answer import TokenLogprob
from legalrag_engine.settings import Sampling

FinishReason = Literal["stop", "length"]


class Command(Struct, frozen=True):
    request: str


class Start(Command, frozen=True):
    prompt: list[int]
    sampling: Sampling
    watch_figures: bool = False  # show unfinished sentences that have just gained a figure
    quotable: list[str] = []  # if there are any, a quotation can only go on in the words of one of them
    guess_from: list[int] = []  # tokens that the answer is likely to copy


class Keep(Command, frozen=True):
    """The oldest pending sentence stays. Only a verified one may become a branch point."""

    epoch: int
    sentence: int
    verified: bool = True


class Rewind(Command, frozen=True):
    """Cut the oldest pending sentence, finished or not, with all that follows it."""

    epoch: int
    sentence: int
    correction: list[int]


class Score(Command, frozen=True):
    """Read the logits of `labels` after `prompt`, of which `shared` tokens may stay in the tree."""

    prompt: list[int]
    labels: list[int]
    shared: int = 0


class Close(Command, frozen=True):
    """End a request at any stage, and free what it holds."""


class Inspect(Command, frozen=True):
    """Ask for the PoolState."""


class Flush(Command, frozen=True):
    """Empty the radix tree of all that no request is using, and ask for the PoolState."""


class Message(Struct, frozen=True, tag=True, array_like=True):
    request: str


class Drafted(Message, frozen=True):
    """A sentence, with the white space that leads it."""

    epoch: int
    sentence: int
    text: str
    tokens: list[int]  # those that end inside it
    position: int  # tokens in the context before it
    logprobs: list[TokenLogprob]
    finished: bool = True  # if not, it ends after a whole word, and can be cut but not kept
    cut_short: bool = False  # the token limit ended it, not the model


class Ended(Message, frozen=True):
    """The model has stopped. The request is held until it is closed or rewound."""

    epoch: int
    reason: FinishReason


class Resumed(Message, frozen=True):
    """The first token after a rewind exists."""

    epoch: int
    discarded_tokens: int
    in_place: bool  # False if memory pressure had taken the request's row
    taken_at: float  # time.monotonic() when the scheduler took the verdict
    forward_ms: float  # of the forward pass that gave the token


class Scored(Message, frozen=True):
    logits: list[float]
    cached_tokens: int


class Failed(Message, frozen=True):
    reason: str
    overloaded: bool = False


class PoolState(Message, frozen=True):
    """KV slots. With no request open, nothing is locked and free + cached = total."""

    free: int
    cached: int
    locked: int
    total: int
    rows_in_use: int
    open_requests: int
    forward_passes: int  # since the start


Event = Drafted | Ended | Resumed | Scored | Failed | PoolState
