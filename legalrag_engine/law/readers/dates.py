"""Dates as publishers write them."""

import re
from datetime import date

from legalrag_engine.errors import InputError
from legalrag_engine.law.numbering import fold

_MONTHS = {
    name: number
    for names in (
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
        "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
        "january february march april may june july august september october november december",
        "januar februar marz april mai juni juli august september oktober november dezember",
    )
    for number, name in enumerate(names.split(), 1)
}
_WRITTEN = re.compile(rf"(\d{{1,2}})(?:er|o|°|\.)? (?:de )?({'|'.join(_MONTHS)}) (?:del? )?(\d{{4}})")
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
    """A date that a user typed. Only the ISO form is taken, since 01/02/2020 can be two days."""
    if written and not (_YEAR_FIRST.match(written) and iso_date(written)):
        raise InputError(f"`{field}` must be a date such as 2020-02-01, not {written!r}")
    return iso_date(written)


def first_written_date(text: str) -> str | None:
    """The first date such as `2 de octubre de 2016` or `8 giugno 2001`."""
    found = _WRITTEN.search(fold(text))
    return _day(int(found[3]), _MONTHS[found[2]], int(found[1])) if found else None


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
