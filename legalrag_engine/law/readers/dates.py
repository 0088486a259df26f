"""Dates as publishers write them."""

import re

from legalrag_engine.dates import MONTHS, given_day, real_day
from legalrag_engine.law.numbering import fold

_WRITTEN = re.compile(rf"(\d{{1,2}})(?:er|o|°|\.)? (?:de )?({'|'.join(MONTHS)}) (?:del? )?(\d{{4}})")
_DAY_FIRST = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")


def iso_date(written: object) -> str | None:
    """`2016-05-04`, `20160504` or `04.05.2016`, with anything after it. None for no real day."""
    text = str(written).strip()
    if found := _YEAR_FIRST.match(text):
        return _day(*map(int, found.groups()))
    if found := _DAY_FIRST.match(text):
        return _day(*map(int, reversed(found.groups())))
    return None


def stated_date(field: str, written: str | None) -> str | None:
    """A date that a user typed, or left blank."""
    return given_day(written, f"`{field}`").isoformat() if written and written.strip() else None


def first_written_date(text: str) -> str | None:
    """The first date such as `2 de octubre de 2016` or `8 giugno 2001`."""
    found = _WRITTEN.search(fold(text))
    return _day(int(found[3]), MONTHS[found[2]], int(found[1])) if found else None


def _day(year: int, month: int, day: int) -> str | None:
    real = real_day(year, month, day)
    return real.isoformat() if real else None
