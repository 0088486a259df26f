"""Score the router on real citations and on questions, and time it beside legal-rag-router."""

import argparse
import json
import tempfile
from itertools import groupby
from pathlib import Path

import routing_citations
from routing_questions import score_invented, score_questions
from routing_speed import time_routing

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus
from legalrag_engine.routing import Router, prepare

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PARTS = ("citations", "questions", "speed")


def built(sources: list[Path], out: Path) -> Path:
    """Indexing is incremental, so a later run reads nothing again."""
    build_corpus(sources, out, prepare=prepare, progress=True)
    return out


def print_tables(rows: list[dict[str, object]]) -> None:
    for part, group in groupby(rows, key=lambda row: row["part"]):
        table = [{name: str(value) for name, value in row.items() if name != "part"} for row in group]
        widths = {name: max(len(name), *(len(row[name]) for row in table)) for name in table[0]}
        print(f"\n{part}")
        for row in [{name: name for name in widths}, *table]:
            print("  ".join(row[name].rjust(width) for name, width in widths.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--corpus", type=Path, help="an index of all of law/ (default: build one)")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "legalrag-routing-bench"))
    parser.add_argument("--peer-index", type=Path, help="tests/fixtures/index from legal-rag-router's sdist")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--errors", type=Path, help="write what was not right here, as JSON Lines")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--quick", action="store_true", help="leave out law/bulk, and take a sample")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--model-path", help="ignored: routing uses no model")
    args = parser.parse_args()
    law, parts = args.data / "law", args.only or PARTS
    if not law.is_dir():
        parser.error(f"the test data is not at {args.data}")

    sources = [law / "core", law / "catalogue"] + ([] if args.quick else [law / "bulk"])
    corpus = args.corpus or built(sources, args.cache / ("core" if args.quick else "full"))
    router = Router(Corpus.open(corpus))
    results = []
    if "citations" in parts:
        results.append(
            routing_citations.score(router, args.data / "citations", args.split, 5 if args.quick else 1)
        )
    if "questions" in parts:
        results += [score_questions(router, args.split), score_invented(router, 2000)]
    if "speed" in parts:
        catalogue = law / "catalogue" / "uk-37-with-provisions.jsonl.gz"
        small = built([catalogue], args.cache / "small")
        count = 5000 if args.quick else 20000
        results.append((time_routing(small, corpus, catalogue, args.peer_index, count, args.cpu_time), []))

    rows = [row for table, _ in results for row in table]
    if args.errors:
        lines = [json.dumps(error, ensure_ascii=False) + "\n" for _, errors in results for error in errors]
        args.errors.write_text("".join(lines), encoding="utf-8")
    if args.json:
        print(json.dumps(rows))
    else:
        print_tables(rows)


if __name__ == "__main__":
    main()
