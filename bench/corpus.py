"""Build the Spanish corpus and the catalogues, time it, and check that no article's text went astray."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil
from corpus_check import Tally, check_italian, check_spanish

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus
from legalrag_engine.law.sources import Source, open_sources

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "law"
OPEN = """
import sys, time
start = time.perf_counter()
from legalrag_engine.law import Corpus
imported = time.perf_counter()
assert Corpus.open(sys.argv[1]).find("BOE-A-1885-6627", "42").version.text
print(imported - start, time.perf_counter() - imported)
"""


def time_index(paths: list[Path], out: Path) -> dict[str, float]:
    """Run the real command, and sample the memory of it and its workers together."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "legalrag_engine", "index", *map(str, paths), "--out", str(out)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    return {"seconds": round(time.perf_counter() - start, 1), "peak_mib": round(peak / 2**20)}


def time_open(out: Path) -> dict[str, float]:
    """Medians over fresh processes: the import, then opening the corpus and reading one article."""
    runs = [subprocess.check_output([sys.executable, "-c", OPEN, out]).split() for _ in range(7)]
    imports, opens = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    with Corpus.open(out) as corpus:
        keys = list(islice(corpus.keys(), 0, None, 37))
        lookups = []
        for key in keys:
            start = time.perf_counter()
            corpus.find(*key)
            lookups.append(time.perf_counter() - start)
    return {
        "import_ms": round(imports * 1e3, 1),
        "open_ms": round(opens * 1e3, 1),
        "find_p50_us": round(statistics.median(lookups) * 1e6, 1),
    }


def sources(*archives: Path) -> "filter[Source]":
    return filter(lambda item: isinstance(item, Source), (s for a in archives for s in open_sources(a)))


def check(spanish: Path, out: Path, data: Path, scratch: Path) -> dict[str, Tally]:
    tallies = {"es": Tally(), "it": Tally()}
    with Corpus.open(out) as corpus:
        for source in sources(spanish):
            check_spanish(source.content.decode(), corpus, tallies["es"])
    for source in sources(*data.glob("core/it-*")):
        # Each alone, since a newer copy of the same code would replace an older one.
        file = scratch / source.name.rpartition("!")[2]
        file.write_bytes(source.content)
        build_corpus(file, scratch / f"{file.name}.corpus")
        with Corpus.open(scratch / f"{file.name}.corpus") as corpus:
            check_italian(file, corpus, tallies["it"])
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder with core/, bulk/ and catalogue/")
    parser.add_argument("--out", type=Path, help="keep the corpus here; one that exists is only updated")
    parser.add_argument("--quick", action="store_true", help="26 Spanish statutes instead of 8,651")
    parser.add_argument("--no-check", action="store_true", help="take only the timings")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    spanish = args.data / ("core" if args.quick else "bulk") / "es-markdown.tar.xz"
    paths = [spanish, args.data / "catalogue"]
    with tempfile.TemporaryDirectory() as scratch:
        out = args.out or Path(scratch) / "corpus"
        rows: list[dict[str, object]] = [{"step": "build", **time_index(paths, out)}]
        rows.append({"step": "update, nothing changed", **time_index(paths, out)})
        size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
        rows.append({"step": "open", **time_open(out), "disk_mib": round(size / 2**20)})
        if not args.no_check:
            tallies = check(spanish, out, args.data, Path(scratch))
            rows += [{"step": f"check {name}", **vars(tally)} for name, tally in tallies.items()]
    if args.json:
        print(json.dumps(rows, ensure_ascii=False))
    else:
        for row in rows:
            print("  ".join(f"{name}={value}" for name, value in row.items()))


if __name__ == "__main__":
    main()
