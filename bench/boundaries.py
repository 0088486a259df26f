"""Score the sentence scanner against MultiLegalSBD's labelled sentence ends."""

import argparse
import gzip
import hashlib
import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from legalrag_engine._native import split_sentences

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "boundaries"
LANGUAGES = ("en", "es", "it", "fr")
ORDINAL = "primero|segundo|tercero|cuarto|quinto|sexto|séptimo|octavo|noveno|(?:un|duo)?décimo"
MARKER = re.compile(rf"(?i)\W*(?:(?:\d+|[a-z]|[ivx]+|bis|ter|{ORDINAL})(?:[\Wºª]+|$)){{0,4}}")
DIVISION = re.compile(
    r"(?i)\W*(?:art(?:\.|[ií]c)|se[cz]|cap[ioí]|chap|t[ií]t(?:re|u|ol)|li[bv]r|parte?\b|p[aá]gina\b)"
)
# The scanner ends a sentence at such a list item and the labels do not. `f1_items` allows either.
ITEM_END = re.compile(r";[^\S\n]*\n")


def half(row: dict) -> str:
    """All the excerpts of one document fall in the same half."""
    document = row["origin"].rpartition("/")[0]
    return "test" if hashlib.sha256(document.encode()).digest()[0] % 2 else "dev"


def closes_heading(text: str, start: int, end: int) -> bool:
    """A heading fills its lines, and has no closing punctuation; a label is one anywhere: "Art. 5."."""
    piece = text[start:end].strip()
    if DIVISION.match(piece) and len(piece.split()) <= 4:
        return True
    begins = text.index(piece, start)
    if text[:begins].rpartition("\n")[2].strip() or text[end:].partition("\n")[0].strip():
        return False
    return len(piece) <= 200 and not piece.rstrip("\"'”’»)]").endswith(tuple(".?!:;,"))


def scored_ends(row: dict) -> tuple[set[int], set[int]]:
    """Labelled and found ends, less those that close only a heading or a marker, on either side."""
    text = row["text"]
    labelled = sorted({len(text[:end].rstrip()) for end in row["ends"]})
    found = [end for _, end in split_sentences(text)]

    def unscored(ends: list[int]) -> set[int]:
        return {
            end
            for start, end in pairwise([0, *ends])
            if MARKER.fullmatch(text[start:end].strip()) or closes_heading(text, start, end)
        }

    # The end of an excerpt is given, not found.
    left_out = unscored(labelled) | (unscored(found) - set(labelled)) | {len(text.rstrip())}
    return set(labelled) - left_out, set(found) - left_out


def score(rows: list[dict]) -> dict:
    counts = Counter()
    for row in rows:
        labelled, found = scored_ends(row)
        counts.update(labelled=len(labelled), found=len(found), right=len(labelled & found))
        counts.update(items=sum(ITEM_END.match(row["text"], end - 1) is not None for end in found - labelled))
    return {
        "ends": counts["labelled"],
        "precision": round(counts["right"] / counts["found"], 3),
        "recall": round(counts["right"] / counts["labelled"], 3),
        "f1": round(2 * counts["right"] / (counts["found"] + counts["labelled"]), 3),
        "f1_items": round(2 * counts["right"] / (counts["found"] - counts["items"] + counts["labelled"]), 3),
    }


def read(data: Path, language: str) -> list[dict]:
    with gzip.open(data / f"{language}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--quick", action="store_true", help="score the dev half only")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    results = [
        {"language": language, "split": split}
        | score([row for row in read(args.data, language) if split in ("all", half(row))])
        for split in (["dev"] if args.quick else ["dev", "test", "all"])
        for language in LANGUAGES
    ]
    if args.json:
        print(json.dumps(results))
    else:
        for cells in [results[0].keys(), *(result.values() for result in results)]:
            print("".join(f"{cell:>11}" for cell in cells))


if __name__ == "__main__":
    main()
