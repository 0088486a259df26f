"""The number of a list item, in the styles that Word and HTML share."""

_ROMAN = "M CM D CD C XC L XL X IX V IV I"
_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_LARGEST = 3999


def roman(value: int) -> str:
    if not 0 < value <= _LARGEST:
        return str(value)
    numeral = ""
    for letters, worth in zip(_ROMAN.split(), _VALUES, strict=True):
        times, value = divmod(value, worth)
        numeral += letters * times
    return numeral


def letters(value: int, *, repeating: bool) -> str:
    """After Z and AA, Word repeats the letter (BB) and HTML counts on (AB)."""
    if not 0 < value <= _LARGEST:
        return str(value)
    rounds, place = divmod(value - 1, 26)
    letter = chr(ord("A") + place)
    if repeating or not rounds:
        return letter * (rounds + 1)
    return letters(rounds, repeating=False) + letter


def whole_number(written: str | None, default: int) -> int:
    """An attribute's value, where it is a number of a sensible size."""
    written = (written or "").strip()
    return int(written) if written.removeprefix("-").isdecimal() and len(written) < 10 else default
