"""What can be set on the engine and again on each request."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_MAX_TOKENS = 512
DEFAULT_MAX_TOKENS_WITH_THINKING = 8192
FINGERPRINT = "legalrag-engine"  # the `system_fingerprint` of our replies
# These can weaken the check or show rejected text, so over HTTP they need the operator's leave.
GUARDED_OPTIONS = ("judge", "verify", "trace", "on_exhausted", "max_rollbacks", "judge_timeout", "quote_lock")

Count = Annotated[int, Meta(ge=0)]
Penalty = Annotated[float, Meta(ge=-2, le=2)]


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How an answer is verified."""

    judge: Any = "default"  # a name, or a Judge
    correction: Any = "restate"  # a name, or a Correction
    max_retries: Count = 3  # of one sentence
    max_rollbacks: Count = 8  # in one answer
    on_exhausted: Literal["quote", "mark", "drop"] = "quote"
    judge_timeout: Annotated[float, Meta(gt=0)] = 60.0  # seconds for one verdict
    quote_lock: bool = True  # a quotation can only go on in the words of a source or of the question
    drafting: bool = True  # check several tokens guessed from the sources in one step; the text is the same
    as_of: date | None = None
    verify: bool = True
    trace: bool = False


class Sampling(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How tokens are chosen. The names and ranges are OpenAI's."""

    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    top_p: Annotated[float, Meta(gt=0, le=1)] = 1.0
    frequency_penalty: Penalty = 0.0
    presence_penalty: Penalty = 0.0
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    stop: Annotated[tuple[Annotated[str, Meta(min_length=1, max_length=200)], ...], Meta(max_length=16)] = ()
    logprobs: bool = False
    top_logprobs: Annotated[int, Meta(ge=0, le=20)] = 0
    ignore_eos: bool = False

    def __post_init__(self) -> None:
        "".join(self.stop).encode()  # a lone surrogate fails here, and not in the scheduler


class Settings(Struct, frozen=True):
    options: Options = Options()
    sampling: Sampling = Sampling()

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        if unknown := changes.keys() - SETTING_NAMES:
            raise InputError(f"unknown option: {', '.join(sorted(unknown))}")
        if isinstance(changes.get("stop"), str):
            changes = {**changes, "stop": [changes["stop"]]}
        if changes.get("as_of") is not None:
            changes = {**changes, "as_of": given_day(changes["as_of"], "as_of")}
        return Settings(_updated(self.options, changes), _updated(self.sampling, changes))


SETTING_NAMES = frozenset(Options.__struct_fields__ + Sampling.__struct_fields__)
Group = TypeVar("Group", Options, Sampling)


def _updated(group: Group, changes: Mapping[str, Any]) -> Group:
    fields = {name: changes.get(name, getattr(group, name)) for name in group.__struct_fields__}
    try:
        return msgspec.convert(fields, type(group))
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("$.", "")) from None
