"""How many wrong sentences each judge catches, how many right ones it rejects, and how fast it is.

A judge is one of our names, peer-rules, peer-rules+deberta (both need legal-rag-verifier), or your
own as module:callable.
"""

import argparse
import asyncio
import json
import pkgutil
import sys
from importlib.util import find_spec
from pathlib import Path

from grounded import shipping, timing
from grounded.scores import summarise
from grounded.sets import GROUNDING, load_set
from grounded.verdicts import our_version, passes

from legalrag_engine.cli.batch import read_rows
from legalrag_engine.errors import LegalRagError
from legalrag_engine.judging import Judges
from legalrag_engine.judging.labelled import LabelledRow

ROOT = Path(__file__).resolve().parents[1]
PEERS = ("peer-rules", "peer-rules+deberta")
QUICK_ROWS = 24


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", action="append", help="repeatable; default: rules, default and the peers")
    parser.add_argument("--model-path", help="also judge with this chat model, as rules+llm:MODEL")
    parser.add_argument(
        "--rows", help="your own JSON Lines of {source, sentence, label}, in place of the sets"
    )
    parser.add_argument(
        "--sets", nargs="+", default=["statutes", *GROUNDING], choices=["statutes", *GROUNDING]
    )
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--quick", action="store_true", help=f"the first {QUICK_ROWS} rows of each set")
    parser.add_argument("--limit", type=int, metavar="N", help="the first N rows of each set")
    parser.add_argument("--timing", action="store_true", help="time the judges instead")
    parser.add_argument("--fit", action="store_true", help="refit the shipped calibration on the dev split")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "legalrag" / "bench-judging")
    parser.add_argument("--corpus", type=Path, help="a corpus of law/core; default: built in the cache")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args()


def resolve(name: str, judges: Judges, cache: Path):
    """The judge, and the file of its verdicts. Your own judge may change unseen, so it has none."""
    if name in PEERS:
        from grounded.peer import Peer

        return Peer(nli=name != "peer-rules"), cache / f"{name}.log"
    if ":" in name and "llm:" not in name:
        sys.path.append("")
        return judges.resolve(pkgutil.resolve_name(name)), None
    return judges.resolve(name), cache / f"{name.replace('/', '--')}-{our_version()}.log"


def slices(rows: list[LabelledRow]):
    """The whole set, then by language, by kind, and the ways of writing an error that tuning never saw."""
    everyone = range(len(rows))
    yield "all", list(everyone)
    if any(row.kind for row in rows):
        for language in sorted({row.lang for row in rows}):
            yield language, [n for n in everyone if rows[n].lang == language]
        for kind in sorted({(row.is_right, row.kind.rstrip("*")) for row in rows}):
            yield kind[1], [n for n in everyone if (rows[n].is_right, rows[n].kind.rstrip("*")) == kind]
    if held_out := [n for n in everyone if rows[n].kind.endswith("*")]:
        yield "held-out ways", held_out


async def accuracy(
    args: argparse.Namespace, judges: Judges, sets: dict[str, list[LabelledRow]]
) -> list[dict]:
    names = args.judge or ["rules", "default", *(PEERS if find_spec("legal_rag_verifier") else ())]
    results = []
    for name in [*names, *([f"rules+llm:{args.model_path}"] if args.model_path else [])]:
        judge, log = resolve(name, judges, args.cache)
        for title, rows in sets.items():
            print(f"{name} on {title}", file=sys.stderr)
            passed = await passes(judge, rows, log)
            for part, members in slices(rows):
                scores = summarise(
                    [rows[n] for n in members], [passed[n] for n in members], title == "contractnli"
                )
                results.append({"set": title, "slice": part, "judge": name, **scores})
    return sorted(results, key=lambda result: list(sets).index(result["set"]))


async def main(args: argparse.Namespace) -> list[dict]:
    args.cache.mkdir(parents=True, exist_ok=True)
    corpus = args.corpus or args.cache / "corpus"
    split = "dev" if args.fit else args.split
    if args.rows:
        sets = {args.rows: list(read_rows(args.rows, LabelledRow))}
    else:
        sets = {
            name: load_set(name, split, args.data, corpus)
            for name in (["statutes"] if args.timing else args.sets)
        }
    judges = Judges()
    try:
        if args.timing:
            return await timing.measure(judges, *sets.values(), quick=args.quick)
        if args.fit:
            return await shipping.refit(sets)
        return await accuracy(
            args, judges, {t: rows[: QUICK_ROWS if args.quick else args.limit] for t, rows in sets.items()}
        )
    finally:
        await judges.close()


def cell(value: object) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*value) if isinstance(value, tuple) else str(value)


if __name__ == "__main__":
    options = arguments()
    try:
        table = asyncio.run(main(options))
    except (LegalRagError, OSError) as error:
        sys.exit(f"judging.py: {error}")
    if options.json:
        print(json.dumps(table, indent=1))
    else:
        columns = list(dict.fromkeys(column for result in table for column in result))
        lines = [columns, *([cell(result.get(column, "")) for column in columns] for result in table)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
