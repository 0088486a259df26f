"""A day as a user writes it, in an option, a row or front matter."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

from legalrag_engine.errors import InputError

MONTHS = {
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
_TIME = r"(?:[t ,]+\d\d?:\d\d.*)?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",  # with dots, the day always comes first
    r"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)[-/](?P<year>\d{4})",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?o|\.)?[- ](?:de |of )?"
    r"(?P<month>[a-z]{3,})[-., ]+(?:del? )?(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)


def given_day(value: object, name: str) -> date:
    """Any spelling that can mean only one day. `name` is what the error calls the value."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if "W" not in (written := str(value).strip()):  # a week is no day
        with suppress(ValueError):
            return datetime.fromisoformat(written).date()
    days = sorted(_readings(written[:100]))
    if len(days) > 1:
        raise InputError(f"{name} is {value!r}, which can be two days: write {days[0]} or {days[1]}")
    if not days:
        raise InputError(f"{name} must be a date such as 2020-01-31, not {value!r}")
    return days[0]


def _readings(written: str) -> set[date]:
    dashed = re.sub(r"[‐-—−]", "-", unicodedata.normalize("NFKD", written))
    text = " ".join(dashed.encode("ascii", "ignore").decode().lower().split())
    found = next(filter(None, (re.fullmatch(spelling + _TIME, text) for spelling in _SPELLINGS)), None)
    if found is None:
        return set()
    year, month, day = int(found["year"]), found["month"], int(found["day"])
    months = {int(month)} if month.isdigit() else {n for word, n in MONTHS.items() if word.startswith(month)}
    pairs = [(number, day) for number in months]
    if "either" in found.groupdict():
        pairs.append((day, int(month)))
    return {real for pair in pairs if (real := real_day(year, *pair))}


def real_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
