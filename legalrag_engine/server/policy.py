"""What the operator has decided about requests."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from legalrag_engine.server.access import Access
from legalrag_engine.server.limits import Limits
from legalrag_engine.server.prompt_forms import PromptForm


@dataclass(frozen=True)
class Policy:
    access: Access
    limits: Limits
    allowed: Collection[str] = ()  # the guarded options that a request may change
    prompt_forms: Sequence[PromptForm] = ()
