"""What the router tells the user, in their language."""

from collections.abc import Sequence
from datetime import date
from functools import cache

from legalrag_engine.results.route import Candidate
from legalrag_engine.routing.forms import forms, phrases

_LONGEST_LIST = 12


class Messages:
    def __init__(self, language: str) -> None:
        known = forms().languages
        spoken = known.get(language, known["en"])
        spoken = known[spoken.speaks] if spoken.speaks else spoken
        self.templates = spoken.messages
        self._months = phrases(str(spoken.words["month"]))

    def say(self, name: str, **values: str) -> str:
        sentence = self.templates[name].format_map(values)
        return sentence[0].upper() + sentence[1:]

    def date(self, day: date) -> str:
        return self.templates["date"].format(day=day.day, month=self._months[day.month - 1], year=day.year)

    def members(self, noun: str, labels: Sequence[str]) -> str:
        """Such as "apartados 1 a 6"."""
        count = len(labels)
        if count > _LONGEST_LIST or (count > 2 and all(name == str(n) for n, name in enumerate(labels, 1))):
            return f"{self.templates[noun]} {self.templates['range'].format(labels[0], labels[-1])}"
        return f"{self.templates[noun]} {', '.join(labels)}"


messages = cache(Messages)


def numbered(candidates: Sequence[Candidate]) -> str:
    """A list that the user can answer with a number."""
    return "".join([f"\n{number}. {candidate.label}" for number, candidate in enumerate(candidates, 1)])
