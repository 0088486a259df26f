"""Ways to reword a sentence, rightly and wrongly. They share no table with the rules that they test."""

import random
import re
import tomllib
from pathlib import Path

VALUES = (*range(1, 13), 15, 20, 30, 60)


class Writer:
    def __init__(self, language: str, rng: random.Random) -> None:
        self.rng = rng
        self.table = tomllib.loads(
            (Path(__file__).parent / "phrasing" / f"{language}.toml").read_text("utf-8")
        )
        self.templates, self.swaps = self.table["templates"], self.table["swaps"]
        self.spelled = dict(zip(VALUES, self.table["numbers"].split(), strict=True))
        numbers, units = "|".join(self.spelled.values()), "|".join(self.table["units"])
        self.period = re.compile(rf"(?<![\w-])(?<! y )(?<! et )(\d+|{numbers}) ({units})\b")

    def swap(self, sentence: str, swaps: list[str]) -> str | None:
        """The sentence after the first swap that applies."""
        for swap in self.rng.sample(swaps, len(swaps)):
            pattern, replacement = swap.split(" > ")
            changed, count = re.subn(rf"(?<![\w'])(?:{pattern})(?![\w'])", replacement, sentence, count=1)
            if count:
                return changed
        return None

    def paraphrase(self, sentence: str) -> tuple[str, int]:
        """Swap in every synonym and move a leading condition to the end. Also count the changes."""
        changes = 0
        if moved := re.fullmatch(rf"((?:{self.table['condition']}) [^,;]+), ([^,;]+)\.", sentence):
            sentence, changes = f"{upper(moved[2])} {lower(moved[1])}.", 1
        swaps = [swap.split(" > ") for swap in self.table["synonyms"]]
        pattern = "|".join(f"({pattern})" for pattern, _ in swaps)
        sentence, count = re.subn(
            rf"(?<![\w'])(?:{pattern})(?![\w'])", lambda m: swaps[m.lastindex - 1][1], sentence
        )
        return sentence, changes + count

    def value(self, period: re.Match[str]) -> int:
        return (
            int(period[1])
            if period[1].isdigit()
            else next(v for v, w in self.spelled.items() if w == period[1])
        )

    def plural(self, period: re.Match[str], shift: int = 0) -> str:
        place = next(n for n, unit in enumerate(self.table["units"]) if re.fullmatch(unit, period[2]))
        return self.table["plurals"][(place + shift) % 4]

    def false_period(self, period: re.Match[str], source: str, digits: bool) -> str:
        taken = {self.value(other) for other in self.period.finditer(source)} | {1}
        value = self.rng.choice([value for value in VALUES if value not in taken])
        return f"{value if digits else self.spelled[value]} {self.plural(period)}"

    def cite(self, article: str, title: str) -> dict[str, str]:
        cite = self.templates["cite"].format(article=article, title=title)
        if title in ("GDPR", "AI Act"):
            cite = cite.replace("section", "Article")
        return {"cite": cite, "Cite": upper(cite)}


def upper(text: str) -> str:
    return text[:1].upper() + text[1:]


def lower(text: str) -> str:
    return text[:1].lower() + text[1:]


def replaced(sentence: str, match: re.Match[str], text: str) -> str:
    return sentence[: match.start()] + text + sentence[match.end() :]
