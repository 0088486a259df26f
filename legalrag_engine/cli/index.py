"""Build or update a corpus from files and folders of legislation, compressed ones too."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from legalrag_engine.cli.batch import print_json

if TYPE_CHECKING:
    from legalrag_engine.law import Corpus
    from legalrag_engine.law.build import BuildReport
    from legalrag_engine.law.model import Skipped


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, folder or archive")
    add_corpus_options(parser)
    parser.add_argument("--current-to", metavar="DATE", help="the day on which these copies were downloaded")
    parser.add_argument("--prune", action="store_true", help="drop files that are no longer under a PATH")


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="the corpus to create or update"
    )
    parser.add_argument("--embed", action="store_true", help="add vectors for questions that cite nothing")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(args: argparse.Namespace) -> None:
    print_report(args, update(args, args.paths, current_to=args.current_to, prune=args.prune))


def update(
    args: argparse.Namespace, paths: Sequence[Path], *, current_to: str | None, prune: bool = False
) -> "BuildReport":
    """Index `paths` with the options of `add_corpus_options`."""
    from legalrag_engine import retrieval, routing
    from legalrag_engine.law.build import NothingToIndexError, build_corpus

    def prepare(corpus: "Corpus") -> None:
        routing.prepare(corpus)
        retrieval.prepare(corpus, embed=args.embed, progress=True)

    try:
        return build_corpus(
            paths, args.out, prepare=prepare, current_to=current_to, prune=prune, progress=True
        )
    except NothingToIndexError as error:
        _print_skipped(error.skipped[1:])  # the message names the first
        raise


def print_report(args: argparse.Namespace, report: "BuildReport", failed: Sequence["Skipped"] = ()) -> None:
    report.skipped += failed
    _print_skipped(report.skipped)
    if args.json:
        print_json(report)
        return
    removed = f", {report.removed:,} removed" if report.removed else ""
    print(
        f"{args.out}: {report.instruments:,} instruments, {report.versions:,} provision versions. "
        f"Files: {report.read:,} read, {report.unchanged:,} unchanged{removed}. "
        f"Skipped: {len(report.skipped):,}."
    )


def _print_skipped(skipped: Sequence["Skipped"]) -> None:
    for item in skipped:
        print(f"skipped {item.source}: {item.reason}", file=sys.stderr)
