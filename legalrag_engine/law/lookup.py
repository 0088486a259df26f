"""What the versions of a provision say about one date."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from legalrag_engine.law.model import Instrument, Provision

Outcome = Literal["in_force", "repealed", "not_yet_in_force", "not_held", "no_such_provision"]


class Finding(NamedTuple):
    outcome: Outcome
    version: Provision | None = None  # None where the outcome holds for the whole instrument


def instrument_state(instrument: Instrument, day: str) -> Outcome:
    if instrument.in_force_from and day < instrument.in_force_from:
        return "not_yet_in_force"
    if instrument.in_force_to:
        return "repealed" if day >= instrument.in_force_to else "in_force"
    # Repealed on a day that the source does not give: only the past that it vouches for is safe.
    return "repealed" if instrument.repealed and day > (instrument.current_to or "") else "in_force"


def select(
    instrument: Instrument,
    article: str,
    versions: Sequence[Provision],
    on: str | None = None,
    language: str | None = None,
) -> Finding:
    """Choose among `versions` for the day `on` (today by default), in `language` where that is held."""
    day = on or date.today().isoformat()
    if (state := instrument_state(instrument, day)) != "in_force":
        return Finding(state)
    if not versions:
        return Finding("no_such_provision" if instrument.would_list(article) else "not_held")
    applying = [version for version in versions if version.applies_on(day)]
    if not applying:
        return Finding("not_held")
    version = applying[0]
    if len(applying) > 1:
        version = max(
            applying, key=lambda v: (v.language == language, v.current_to or "", v.language == "en")
        )
    if on and version.text and version.date_kind == "undated" and on < date.today().isoformat():
        return Finding("not_held")
    return Finding(version.state, version)
