"""Search on questions that cite nothing: how often the right provision is first, and in the top ten."""

import argparse
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import Searcher, prepare


class Question(msgspec.Struct):
    language: str
    question: str
    instrument: str | None  # None for a question that no law answers
    articles: list[str]

    def answered_by(self, instrument: str, article: str) -> bool:
        return instrument == self.instrument and article in self.articles


def questions(split: str, corpus: Corpus) -> list[Question]:
    """Those whose instrument the corpus holds, and the off-topic ones of the same languages."""
    lines = (Path(__file__).parent / "data" / f"retrieval-{split}.jsonl").read_bytes()
    rows = msgspec.json.Decoder(Question).decode_lines(lines)
    held = [q for q in rows if (found := corpus.instrument(q.instrument or "")) and found.languages]
    return held + [q for q in rows if not q.instrument and any(q.language == h.language for h in held)]


def ranking(corpus: Corpus, asked: list[Question], vectors: bool) -> Iterator[dict]:
    outcomes = defaultdict(list)
    with closing(Searcher(corpus, vectors=vectors)) as searcher:
        searcher.search(asked[0].question)
        for question in asked:
            start = time.perf_counter()
            hits = searcher.search(question.question)
            elapsed = time.perf_counter() - start
            right = [question.answered_by(hit.instrument, hit.article) for hit in hits]
            for group in (question.language, "all"):
                outcomes[group].append((question, right, elapsed))
    for language, rows in sorted(outcomes.items()):
        legal = [right for question, right, _ in rows if question.instrument]
        off_topic = [right for question, right, _ in rows if not question.instrument]
        yield {
            "arm": "words + vectors" if vectors else "words",
            "language": language,
            "questions": len(legal),
            "first": round(statistics.mean(any(right[:1]) for right in legal), 3),
            "top_ten": round(statistics.mean(map(any, legal)), 3),
            "empty": legal.count([]),
            "off_topic_empty": f"{off_topic.count([])}/{len(off_topic)}",
            "median_ms": round(1000 * statistics.median(elapsed for *_, elapsed in rows), 1),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--vectors", action="store_true", help="for a corpus indexed with --embed")
    parser.add_argument("--language")
    parser.add_argument("--quick", action="store_true", help="every fifth question")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    corpus = Corpus.open(args.corpus)
    if args.vectors and not prepare(corpus).encoder:
        parser.error("the corpus has no vectors: index it with --embed")
    asked = [q for q in questions(args.split, corpus) if args.language in (None, q.language)]
    if not asked:
        parser.error("the corpus holds none of the instruments that the questions are about")
    print_rows(list(ranking(corpus, asked[:: 5 if args.quick else 1], args.vectors)), args.json)


def print_rows(rows: list[dict], as_json: bool) -> None:
    if as_json:
        print(json.dumps(rows))
    else:
        for cells in [rows[0].keys(), *(row.values() for row in rows)]:
            print("".join(f"{cell:>17}" for cell in cells))


if __name__ == "__main__":
    main()
