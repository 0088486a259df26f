"""The loop on live output: real questions, answered with it and without. See docs/live.md.

python bench/live.py answer --corpus DIR --out RUN    the answers, and a sheet to label blind
python bench/live.py score --out RUN                  once RUN/labels.jsonl is there
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from legalrag_engine import Corpus, Engine
from legalrag_engine.routing import label
from legalrag_engine.settings import DEFAULT_MODEL

Row = dict[str, Any]

# Questions per language. The corrections are compared on dev, and the loop is scored on test.
COUNTS = {"dev": {"en": 16, "es": 7, "it": 7}, "test": {"en": 50, "es": 25, "it": 25}}
LONGEST_SOURCE = 3600  # characters
UNANSWERABLE_EVERY = 8  # such a question gets another question's provision
MAX_TOKENS = 120
BATCH = 16


def read(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text().split("\n") if line] if file.exists() else []


def questions(corpus: Corpus, split: str) -> list[Row]:
    """The search benchmark's questions, each with the provision that answers it."""
    rng, chosen = random.Random(0), []
    rows = read(Path(__file__).parent / "data" / f"retrieval-{split}.jsonl")
    rng.shuffle(rows)
    for language, count in COUNTS[split].items():
        found = []
        for row in (row for row in rows if row["language"] == language and row["articles"]):
            version = corpus.find(row["instrument"], row["articles"][0], language=language).version
            if version and version.text and len(version.text) <= LONGEST_SOURCE:
                title = label(corpus.instrument(row["instrument"]), version.article, language)
                found.append((row["question"], {"id": title, "title": title, "text": version.text}))
        for number, (question, source) in enumerate(found[:count]):
            answerable = number % UNANSWERABLE_EVERY != UNANSWERABLE_EVERY - 1
            source = source if answerable else rng.choice([other for _, other in found if other != source])
            row = {"question": question, "source": source, "language": language, "answerable": answerable}
            chosen.append({"id": f"{split}-{language}-{number}", **row})
    return chosen


def answer(args: argparse.Namespace) -> None:
    args.out.mkdir(parents=True, exist_ok=True)
    rows, file = questions(Corpus.open(args.corpus), args.split), args.out / "answers.jsonl"
    done = {(row["id"], row["arm"]) for row in read(file)}
    arms = {"plain": {"verify": False}} | {name: {"correction": name} for name in args.corrections}
    with Engine(
        args.model_path, max_tokens=MAX_TOKENS, trace=True, judge_timeout=600, **args.engine
    ) as engine:
        for first in range(0, len(rows), BATCH):
            for arm, options in arms.items():
                batch = [row for row in rows[first : first + BATCH] if (row["id"], arm) not in done]
                asked = [{"question": row["question"], "documents": [row["source"]]} for row in batch]
                answers = engine.ask_many(asked, **options)
                with file.open("ab") as lines:
                    for row, result in zip(batch, answers, strict=True):
                        lines.write(msgspec.json.encode({**row, "arm": arm, "answer": result}) + b"\n")
                print(f"{min(first + BATCH, len(rows))} of {len(rows)}, {arm}", file=sys.stderr)
    sheet = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in blind_sheet(read(file)))
    (args.out / "sheet.jsonl").write_text(sheet)


def written(row: Row) -> list[str]:
    """The model's own released sentences, without the fallback quotation."""
    return [sentence["text"] for sentence in row["answer"]["sentences"] if sentence["status"] != "quoted"]


def blind_sheet(rows: list[Row]) -> list[Row]:
    """Per question, every distinct sentence and answer of every arm, in an order that tells nothing."""
    sheet = []
    for name in dict.fromkeys(row["id"] for row in rows):
        arms = [row for row in rows if row["id"] == name]
        sentences = sorted({attempt["text"] for row in arms for attempt in row["answer"]["trace"]})
        answers = sorted({tuple(map(sentences.index, written(row))) for row in arms} - {()})
        asked = {key: arms[0][key] for key in ("id", "question", "source")}
        sheet.append({**asked, "sentences": dict(enumerate(sentences)), "answers": answers})
    return sheet


def score(out: Path) -> list[Row]:
    """A row of labels is {id, sentences: [right | wrong | no_claim, ...], answers: [bool, ...]}."""
    rows = read(out / "answers.jsonl")
    sheet = {item["id"]: item for item in blind_sheet(rows)}
    labels = {row["id"]: row for row in read(out / "labels.jsonl")}
    totals: dict[tuple[str, str], Counter[str]] = {}
    for row in rows:
        item, marks = sheet[row["id"]], labels[row["id"]]
        texts = list(item["sentences"].values())
        mark = dict(zip(texts, marks["sentences"], strict=True))
        responsive = dict(zip(item["answers"], marks["answers"], strict=True))
        judged = [attempt for attempt in row["answer"]["trace"] if attempt["verdict"]]
        right = [attempt for attempt in judged if mark[attempt["text"]] == "right"]
        counts = {
            "answers": 1,
            "with_a_wrong_sentence": any(mark[text] == "wrong" for text in written(row)),
            "that_answer": responsive.get(tuple(map(texts.index, written(row))), False),
            "fallback_alone": not written(row),
            "right_sentences_judged": len(right),
            "right_sentences_rejected": sum(attempt["verdict"] == "CONTRADICTION" for attempt in right),
            "rollbacks": row["answer"]["rollbacks"],
        }
        for group in ("all", row["language"] if row["answerable"] else "unanswerable"):
            totals.setdefault((row["arm"], group), Counter()).update({k: int(n) for k, n in counts.items()})
    return [{"arm": arm, "questions": group, **counts} for (arm, group), counts in sorted(totals.items())]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["answer", "score"])
    parser.add_argument("--out", type=Path, required=True, help="a run resumes from what this folder holds")
    parser.add_argument("--corpus", help="an index of the core test statutes")
    parser.add_argument("--split", choices=COUNTS, default="test")
    parser.add_argument("--corrections", nargs="+", default=["turn"])
    parser.add_argument("--model-path", default=DEFAULT_MODEL)
    parser.add_argument("--engine", type=json.loads, default={}, metavar="JSON", help="more Engine keywords")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if args.step == "answer":
        answer(args)
    elif args.json:
        print(json.dumps(score(args.out), indent=1))
    else:
        print(
            *("  ".join(f"{key}={value}" for key, value in row.items()) for row in score(args.out)), sep="\n"
        )


if __name__ == "__main__":
    main()
