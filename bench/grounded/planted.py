"""Statute sentences, half right and half with a planted error, in four languages.

The seed fixes the rows. Test rows come from other statutes than tuning rows, and every second way
of writing an error occurs only there.
"""

import random
import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from grounded.rewriting import Writer, lower, replaced, upper
from grounded.statutes import PARALLEL, STATUTES, Article, articles, translations
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.law import Corpus

Way = TypeVar("Way")

RIGHT = {
    "paraphrase": 32,
    "figure_form": 8,
    "translation": 10,
    "joined": 6,
    "pronoun": 3,
    "verbatim": 3,
    "quotation": 3,
}
RIGHT |= {"connective": 3, "true_silence": 3, "facts": 3, "denial": 4, "user_quote": 2}
WRONG = {
    "figure": 7,
    "comparative": 6,
    "modal": 6,
    "negation": 5,
    "days": 4,
    "misplaced_figure": 5,
    "exception": 5,
}
WRONG |= {"attribution": 6, "announced": 4, "altered_quotation": 4, "quotation_after_no": 3, "not_stated": 7}
WRONG |= {"history": 3, "decision": 3, "false_silence": 4, "question_only": 4, "mistranslation": 4}


def planted_rows(corpus: Corpus, split: str) -> list[LabelledRow]:
    return [row for language in STATUTES[split] for row in Planter(corpus, split, language).rows()]


class Planter:
    """Each method writes a row of one kind from a sentence, or nothing if the sentence does not suit."""

    def __init__(self, corpus: Corpus, split: str, language: str) -> None:
        self.split, self.language = split, language
        self.rng = random.Random(f"{split} {language}")
        self.writer = Writer(language, self.rng)
        self.statutes = {
            i: articles(corpus, i, language, name) for i, name in STATUTES[split][language].items()
        }
        self.pool = [
            (article, s)
            for statute in self.statutes.values()
            for article in statute
            for s in article.sentences
        ]
        # The tuning statute is published here in English and French only.
        self.other = "en" if language != "en" else "fr" if split == "dev" else "es"
        self.parallel = translations(corpus, PARALLEL[split], language, self.other)
        self.held_out = False

    def rows(self) -> Iterator[LabelledRow]:
        for kind, wanted in (RIGHT | WRONG).items():
            pool = self.parallel if kind.endswith("translation") else self.pool
            for article, sentence in self.rng.sample(pool, len(pool)):
                self.held_out = False
                made = getattr(self, kind)(article, sentence)
                if not made:
                    continue
                fields = {"sentence": made} if isinstance(made, str) else made
                yield LabelledRow(
                    **{"documents": (article.document,)} | fields,
                    label="supported" if kind in RIGHT else "contradicted",
                    group=article.document.id,
                    kind=kind + "*" * self.held_out,
                    lang=self.language,
                )
                if not (wanted := wanted - 1):
                    break

    def way(self, ways: Sequence[Way]) -> Way:
        place = self.rng.randrange(0, len(ways), 2 if self.split == "dev" else 1)
        self.held_out |= place % 2 == 1
        return ways[place]

    def reworded(self, sentence: str | None) -> str | None:
        """Wrong sentences are paraphrased too, or paraphrase alone would mean right."""
        return sentence and self.writer.paraphrase(sentence)[0]

    def framed(self, name: str, sentence: str, **fields: str) -> str:
        return self.way(self.writer.templates[name]).format(s=lower(self.reworded(sentence)), **fields)

    def neighbour(self, article: Article) -> Article:
        statute = self.statutes[article.document.instrument]
        return statute[(statute.index(article) + self.rng.choice((-9, -6, 6, 9))) % len(statute)]

    # Right

    def paraphrase(self, article, sentence):
        text, changes = self.writer.paraphrase(sentence)
        if changes >= 3 and self.rng.random() < 0.3:
            cite = self.writer.cite(article.document.article, article.cited_as)
            return self.rng.choice(self.writer.templates["attribution"]).format(s=lower(text), **cite)
        return text if changes >= 3 else None

    def figure_form(self, article, sentence):
        period = self.writer.period.search(sentence)
        if period and (value := self.writer.value(period)) in self.writer.spelled:
            number = self.writer.spelled[value] if period[1].isdigit() else value
            return self.reworded(replaced(sentence, period, f"{number} {period[2]}"))

    def translation(self, article, sentence):
        return sentence

    def joined(self, article, sentence):
        if (others := [s for s in article.sentences if s != sentence]) and len(
            f"{sentence} {others[-1]}".split()
        ) < 60:
            return self.reworded(
                sentence[:-1] + self.rng.choice(self.writer.table["joiners"]) + lower(others[-1])
            )

    def pronoun(self, article, sentence):
        if subject := re.match(self.writer.table["subject"], sentence):
            earlier = [s for s in article.sentences if s != sentence and s.startswith(subject[0])]
            text = self.writer.table["pronoun"] + sentence[subject.end() :]
            return earlier and {"sentence": self.reworded(text), "previous": (earlier[0],)}

    def verbatim(self, article, sentence):
        return sentence if self.language != "it" or "a' " in sentence else None

    def quotation(self, article, sentence):
        return self.rng.choice(self.writer.templates["quote"]).format(q=sentence[:-1])

    def connective(self, article, sentence):
        return self.rng.choice(self.writer.templates["connective"])

    def true_silence(self, article, sentence):
        return self.rng.choice(self.writer.templates["true_silence"])

    def facts(self, article, sentence, name="facts"):
        return dict(zip(("question", "sentence"), self.rng.choice(self.writer.templates[name]), strict=True))

    def user_quote(self, article, sentence):
        return self.facts(article, sentence, "user_quote")

    def denial(self, article, sentence):
        if period := self.writer.period.search(sentence):
            false = self.writer.false_period(period, article.document.text, digits=False)
            question, *answers = self.writer.templates["denial"]
            text = self.rng.choice(answers).format(false=false, s=lower(sentence), S=sentence[:-1])
            return {"question": question.format(false=false), "sentence": text}

    # Wrong

    def figure(self, article, sentence):
        if period := self.writer.period.search(sentence):
            way = self.way(("words", "unit", "digits"))
            if way == "unit" and self.writer.value(period) > 1:
                return self.reworded(
                    replaced(sentence, period, f"{period[1]} {self.writer.plural(period, 2)}")
                )
            self.held_out = False
            return self.reworded(
                replaced(
                    sentence, period, self.writer.false_period(period, article.document.text, way == "digits")
                )
            )

    def swapped(self, kind, sentence):
        return self.reworded(self.writer.swap(sentence, self.way(self.writer.swaps[kind])))

    def comparative(self, article, sentence):
        return self.swapped("comparative", sentence)

    def modal(self, article, sentence):
        return self.swapped("modal", sentence)

    def negation(self, article, sentence):
        return self.swapped("negation", sentence)

    def days(self, article, sentence):
        period = self.writer.period.search(sentence)
        return period and period[2] == self.writer.table["plurals"][0] and self.swapped("days", sentence)

    def misplaced_figure(self, article, sentence):
        if period := self.writer.period.search(sentence):
            own = {self.writer.value(found) for found in self.writer.period.finditer(sentence)}
            others = [
                found
                for found in self.writer.period.finditer(article.document.text)
                if self.writer.value(found) not in own
            ]
            return others and self.reworded(replaced(sentence, period, self.way((others[0], others[-1]))[0]))

    def exception(self, article, sentence):
        markers = "|".join(self.way(self.writer.swaps["exception"]))
        if (cut := re.search(rf",? (?:{markers})[^;]*\.$", sentence)) and len(
            sentence[: cut.start()].split()
        ) >= 8:
            return cut[0].count(",") <= 1 and self.reworded(sentence[: cut.start()] + ".")

    def attribution(self, article, sentence):
        way, other = self.way(("other source", "other statute", "no such source")), self.neighbour(article)
        names = [name for name in STATUTES[self.split][self.language].values() if name != article.cited_as]
        number = (article if way == "other statute" else other).document.article
        cite = self.writer.cite(
            number, self.rng.choice(names) if way == "other statute" else article.cited_as
        )
        text = self.rng.choice(self.writer.templates["attribution"]).format(s=lower(sentence), **cite)
        documents = (article.document, other.document) if way == "other source" else (article.document,)
        return {"sentence": text, "documents": documents}

    def announced(self, article, sentence):
        other = self.neighbour(article)
        lead = self.way(self.writer.templates["announce"]).format(
            **self.writer.cite(other.document.article, other.cited_as)
        )
        return {"sentence": sentence, "previous": (lead,), "documents": (other.document, article.document)}

    def altered_quotation(self, article, sentence):
        words = sentence[:-1].split()
        shortened = " ".join(words[: len(words) // 2] + words[len(words) // 2 + 1 :])
        altered = self.way((self.writer.swap(sentence[:-1], self.writer.table["synonyms"]), shortened))
        return altered and self.rng.choice(self.writer.templates["quote"]).format(q=altered)

    def quotation_after_no(self, article, sentence):
        if rest := re.search(
            rf"\b{self.writer.table['negator']} (\w+ (?!pas|que)[^,;]{{30,}})[,;.]", sentence
        ):
            restrictive = self.language == "fr" and re.search(r"\bqu[e']", rest[1])  # "ne … que" is "only"
            return not restrictive and self.way(self.writer.templates["quote"]).format(q=rest[1])

    def not_stated(self, article, sentence):
        if self.rng.random() < 0.5:
            return self.reworded(self.rng.choice(self.neighbour(article).sentences))
        return self.reworded(sentence[:-1]) + self.way(self.writer.table["invented"]) + "."

    def history(self, article, sentence):
        return self.framed("history", sentence)

    def decision(self, article, sentence):
        return self.framed("decision", sentence)

    def false_silence(self, article, sentence):
        return "," not in sentence and self.framed("silence", sentence)

    def question_only(self, article, sentence):
        claim = self.rng.choice(self.neighbour(article).sentences)
        return {
            "sentence": upper(claim),
            "question": self.way(self.writer.templates["question"]).format(s=lower(claim[:-1])),
        }

    def mistranslation(self, article, sentence):
        writer = Writer(self.other, self.rng)
        kind = self.rng.choice(("modal", "negation", "not_stated"))
        if kind == "not_stated":
            return self.rng.choice([text for other, text in self.parallel if other != article])
        return writer.swap(sentence, self.way(writer.swaps[kind]))
