"""The date that a question asks about."""

import calendar
from collections.abc import Sequence
from datetime import date

from legalrag_engine._native import DateMention
from legalrag_engine.dates import given_day


def given_date(as_of: date | str | None) -> date:
    return date.today() if as_of is None else given_day(as_of, "as_of")


def stated_date(mentions: Sequence[DateMention]) -> date | None:
    """None if the question gives two dates, a vague one, or one that is not in the calendar."""
    stated = {mention.date for mention in mentions if not mention.weak} or {m.date for m in mentions}
    if len(stated) > 1:
        return None
    year, month, day = stated.pop()
    if not year:
        return None
    if day:
        return date(year, month, day) if day <= calendar.monthrange(year, month)[1] else None
    # A year or a month means its last day, or today while it lasts.
    end = date(year, month or 12, calendar.monthrange(year, month or 12)[1])
    return date.today() if date(year, month or 1, 1) <= date.today() <= end else end
