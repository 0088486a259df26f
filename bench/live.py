"""The loop on live output: real questions, answered with it and without. See docs/live.md.

python bench/live.py answer --corpus DIR --out RUN    the answers, and a sheet to label blind
python bench/live.py score --out RUN                  once RUN/labels.jsonl is there
python bench/live.py fit --corpus DIR --out RUN       refit the weights for drafts, on a labelled dev run
"""

import argparse
import asyncio
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from grounded import shipping
from grounded.planted import planted_rows
from grounded.sets import digest

from legalrag_engine import Corpus, Document, Engine
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.routing import label
from legalrag_engine.settings import DEFAULT_MODEL

Row = dict[str, Any]

# Questions per language. The corrections are compared on dev, and the loop is scored on test.
COUNTS = {"dev": {"en": 65, "es": 28, "it": 28}, "test": {"en": 50, "es": 25, "it": 25}}
DATA = Path(__file__).parent / "data"
LONGEST_SOURCE = 3600  # characters
UNANSWERABLE_EVERY = 8  # such a question gets another question's provision
MAX_TOKENS = 120
BATCH = 16


def read(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text().split("\n") if line] if file.exists() else []


def questions(corpus: Corpus, split: str) -> list[Row]:
    """The search benchmark's questions, each with the provision that answers it."""
    rng, chosen = random.Random(0), []
    rows = read(DATA / f"retrieval-{split}.jsonl") + read(DATA / f"live-{split}.jsonl")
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


def labelled(out: Path) -> Iterator[tuple[Row, dict[str, str], bool]]:
    """Each answer, its sentences' labels, and whether it answers the question.

    A row of labels is {id, sentences: [right | wrong | no_claim, ...], answers: [bool, ...]}.
    """
    rows = read(out / "answers.jsonl")
    sheet = {item["id"]: item for item in blind_sheet(rows)}
    labels = {row["id"]: row for row in read(out / "labels.jsonl")}
    for row in rows:
        item, marks = sheet[row["id"]], labels[row["id"]]
        texts = list(item["sentences"].values())
        responsive = dict(zip(item["answers"], marks["answers"], strict=True))
        mark = dict(zip(texts, marks["sentences"], strict=True))
        yield row, mark, responsive.get(tuple(map(texts.index, written(row))), False)


def score(out: Path) -> list[Row]:
    totals: dict[tuple[str, str], Counter[str]] = {}
    for row, mark, answers in labelled(out):
        judged = [a for a in row["answer"]["trace"] if a["verdict"] and mark[a["text"]] == "right"]
        right = [attempt for attempt in judged if attempt["reason"] != "unfinished"]
        copied = [s["confidence"] == 1 for s in row["answer"]["sentences"] if s["status"] != "quoted"]
        counts = {
            "answers": 1,
            "with_a_wrong_sentence": any(mark[text] == "wrong" for text in written(row)),
            "that_answer": answers,
            "that_answer_word_for_word": answers and all(copied),
            "fallback_alone": not written(row),
            "right_sentences_judged": len(right),
            "right_sentences_rejected": sum(attempt["verdict"] == "CONTRADICTION" for attempt in right),
            "right_fragments_withheld": len(judged) - len(right),
            "rollbacks": row["answer"]["rollbacks"],
        }
        for group in ("all", row["language"] if row["answerable"] else "unanswerable"):
            totals.setdefault((row["arm"], group), Counter()).update({k: int(n) for k, n in counts.items()})
    return [{"arm": arm, "questions": group, **counts} for (arm, group), counts in sorted(totals.items())]


def drafts(out: Path) -> list[LabelledRow]:
    """Every distinct whole sentence that claims something, as the judge met it."""
    found: dict[tuple[str, str], LabelledRow] = {}
    for row, mark, _ in labelled(out):
        if "test" in row["id"]:
            sys.exit("live.py: nothing is fitted on the test split")
        trace = row["answer"]["trace"]
        for number, attempt in enumerate(trace):
            cut_short = attempt["reason"] == "unfinished" or (
                attempt is trace[-1] and row["answer"]["finish_reason"] == "length"
            )
            if mark[attempt["text"]] != "no_claim" and not cut_short:
                draft = LabelledRow(
                    sentence=attempt["text"],
                    documents=(Document(**row["source"]),),
                    question=row["question"],
                    previous=tuple(a["text"] for a in trace[:number] if a["action"] == "released"),
                    label="supported" if mark[attempt["text"]] == "right" else "unsupported",
                    group=row["source"]["id"],
                )
                found.setdefault((row["id"], attempt["text"]), draft)
    return list(found.values())


def fit(args: argparse.Namespace) -> list[Row]:
    statutes = sorted(planted_rows(Corpus.open(args.corpus), "dev"), key=digest)
    return asyncio.run(shipping.refit_for_drafts(drafts(args.out), statutes, args.model_path))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["answer", "score", "fit"])
    parser.add_argument("--out", type=Path, required=True, help="a run resumes from what this folder holds")
    parser.add_argument("--corpus", help="an index of the core test statutes")
    parser.add_argument("--split", choices=COUNTS, default="test")
    parser.add_argument("--corrections", nargs="+", default=["restate"])
    parser.add_argument("--model-path", default=DEFAULT_MODEL)
    parser.add_argument("--engine", type=json.loads, default={}, metavar="JSON", help="more Engine keywords")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if args.step == "answer":
        return answer(args)
    table = fit(args) if args.step == "fit" else score(args.out)
    lines = ("  ".join(f"{key}={value}" for key, value in row.items()) for row in table)
    return print(json.dumps(table, indent=1) if args.json else "\n".join(lines))


if __name__ == "__main__":
    main()
