"""Passages from the wrong statute, for article numbers that statutes share: dense search, then the filter.

The baseline has every advantage: each passage is embedded under its own citation, the question
cites it in the very same words, and the store holds only a few articles of each statute.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import lancedb
from retrieval import print_rows

from legalrag_engine.encoding.encoder import Encoder
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import StatuteFilter, StoreFields
from legalrag_engine.routing import Router, label

NUMBERS = ("42", "3", "7", "13", "21", "30", "56", "82", "101", "123")
TOP = 5
QUESTIONS = {
    "en": "What does {} provide?",
    "es": "¿Qué establece el {}?",
    "it": "Che cosa prevede l'{}?",
    "fr": "Que prévoit l'{} ?",
}


def colliding_passages(corpus: Corpus, numbers: tuple[str, ...]) -> list[dict]:
    rows = []
    for instrument in corpus.instruments():
        for language in sorted(QUESTIONS.keys() & instrument.languages):
            for number in numbers:
                outcome, version = corpus.find(instrument.id, number, language=language)
                if outcome == "in_force" and version.text and version.language == language:
                    citation = label(instrument, number, language)
                    text = f"{citation}. {version.heading or ''} {version.text[:300]}"
                    question = QUESTIONS[language].format(citation)
                    keys = {"instrument": instrument.id, "article": number, "language": language}
                    rows.append(keys | {"text": text, "question": question})
    holders = Counter((row["language"], row["article"]) for row in rows)
    return [row for row in rows if holders[row["language"], row["article"]] > 1]


def summary(arm: str, rows: list[dict], results: list[list[dict]]) -> dict:
    pairs = list(zip(rows, results, strict=True))
    wrong = [[hit["instrument"] != row["instrument"] for hit in hits] for row, hits in pairs if hits]
    right = [
        any((hit["instrument"], hit["article"]) == (row["instrument"], row["article"]) for hit in hits[:1])
        for row, hits in pairs
    ]
    return {
        "arm": arm,
        "questions": len(rows),
        "not_bound": results.count([]),
        "wrong_in_top_5": round(sum(map(sum, wrong)) / sum(map(len, wrong)), 3),
        "wrong_first": round(statistics.mean(flags[0] for flags in wrong), 3),
        "right_first": round(statistics.mean(right), 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--quick", action="store_true", help="three article numbers, not ten")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    corpus = Corpus.open(args.corpus)
    rows = colliding_passages(corpus, NUMBERS[:3] if args.quick else NUMBERS)
    if not rows:
        parser.error("no two instruments of this corpus share one of the article numbers")
    encoder, router = Encoder(), Router(corpus)
    passages, questions = (encoder.embed([row[name] for row in rows]) for name in ("text", "question"))
    plain, filtered = [], []
    with tempfile.TemporaryDirectory() as folder:
        stored = [row | {"vector": vector} for row, vector in zip(rows, passages, strict=True)]
        table = lancedb.connect(folder).create_table("passages", stored)
        for row, vector in zip(rows, questions, strict=True):
            plain.append(table.search(vector).limit(TOP).to_list())
            route, hits = router.route(row["question"]), []
            if route.filter.include:
                clause = StatuteFilter.from_route(route).to_lancedb(StoreFields())
                hits = table.search(vector).where(clause, prefilter=True).limit(TOP).to_list()
            filtered.append(hits)
    print_rows([summary("dense", rows, plain), summary("route + filter", rows, filtered)], args.json)


if __name__ == "__main__":
    main()
