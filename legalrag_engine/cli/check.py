"""Judge each sentence of a text against source files, or against the provisions that it cites."""

import argparse
import asyncio
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import msgspec

from legalrag_engine.cli.batch import print_json, read_rows
from legalrag_engine.cli.sources import read_sources
from legalrag_engine.dates import given_day
from legalrag_engine.errors import EngineError, InputError
from legalrag_engine.results.sentence import Sentence

if TYPE_CHECKING:
    from legalrag_engine.judging import Claim

SHOWN = 240  # characters of evidence under a rejected sentence


class _Reply(msgspec.Struct):
    sentences: list[Sentence]


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group()
    given.add_argument("text", nargs="?", metavar="TEXT", help="the text; standard input if - or left out")
    given.add_argument(
        "--batch", metavar="FILE", help="JSON Lines of {source, sentence}; - is standard input"
    )
    parser.add_argument(
        "--source", action="append", default=[], metavar="FILE", help="text, PDF, DOCX or HTML; repeatable"
    )
    parser.add_argument("--corpus", metavar="DIR", help="add the provisions that the text cites")
    parser.add_argument("--as-of", metavar="DATE", help="the date of those provisions")
    parser.add_argument("--question", default="", help="what the text answers; never evidence")
    parser.add_argument("--judge", help="default, rules, nli, llm:MODEL, or several joined by +")
    parser.add_argument("--calibration", metavar="PATH", help="a file or folder from `legalrag calibrate`")
    parser.add_argument("--url", help="use a running `legalrag serve` and its judges")
    parser.add_argument("--strict", action="store_true", help="exit with 3 if a sentence is rejected")
    parser.add_argument("--json", action="store_true", help="print one JSON line a sentence")


def run(args: argparse.Namespace) -> int:
    if args.url and (args.corpus or args.calibration):
        raise InputError(
            "with --url the server's corpus and calibration apply: drop --corpus and --calibration"
        )
    args.as_of = None if args.as_of is None else given_day(args.as_of, "--as-of")
    check = _check_remotely if args.url else _check_here
    rejected = False
    for sentence in check(args, _claims(args)):
        rejected |= sentence.status == "rejected"
        if args.json or args.batch:
            print_json(sentence)
        else:
            _show(sentence)
    return 3 if rejected and args.strict else 0


def _claims(args: argparse.Namespace) -> Iterator["Claim"]:
    """One for each row, or one that holds the whole text."""
    from legalrag_engine.judging.labelled import Row

    sources = tuple(read_sources(args.source))
    for number, row in enumerate(
        read_rows(args.batch, Row) if args.batch else [Row(sentence=_text(args))], 1
    ):
        claim, where = row.claim, f"row {number}: " if args.batch else ""
        if not claim.text.strip():
            raise InputError(f"{where}there is no text to check")
        if not (claim.sources or sources or args.corpus or args.url):
            raise InputError(f"{where}there is no source to check against: give --source or --corpus")
        yield msgspec.structs.replace(
            claim, sources=claim.sources + sources, question=claim.question or args.question
        )


def _text(args: argparse.Namespace) -> str:
    if args.text is None and sys.stdin.isatty():
        raise InputError("give a text, or --batch FILE")
    try:
        given = sys.stdin.buffer.read() if args.text in (None, "-") else os.fsencode(args.text)
        return given.decode("utf-8-sig")
    except UnicodeError:
        raise InputError("the text is not UTF-8") from None


def _check_here(args: argparse.Namespace, claims: Iterable["Claim"]) -> Iterator[Sentence]:
    from legalrag_engine.judging import Judges, check_text, cited_sources
    from legalrag_engine.judging.check import as_sentence
    from legalrag_engine.law import Corpus
    from legalrag_engine.routing import Router

    with ExitStack() as stack:
        loop = stack.enter_context(asyncio.Runner())
        router = Router(stack.enter_context(Corpus.open(args.corpus))) if args.corpus else None
        judges = Judges(router=router, calibration=args.calibration)
        stack.callback(judges.worker.close)
        spec = args.judge or "default"
        judge = judges.resolve(spec)
        for claim in claims:
            sources = claim.sources + tuple(cited_sources(router, claim.text, args.as_of) if router else ())
            if not sources and args.batch:  # one row that cites nothing in the corpus must not end the run
                yield Sentence(
                    text=claim.text, verdict="CONTRADICTION", reason="no_source", status="rejected"
                )
                continue
            if sources and "llm:" in spec:
                loop.run(judges.check_ready(spec))
            if args.batch:
                yield as_sentence(
                    claim.text, loop.run(judge(msgspec.structs.replace(claim, sources=sources)))
                )
            else:
                yield from loop.run(check_text(judge, claim.text, sources, claim.question))


def _check_remotely(args: argparse.Namespace, claims: Iterable["Claim"]) -> Iterator[Sentence]:
    from legalrag_engine.cli.client import post

    options = {name: value for name, value in (("judge", args.judge), ("as_of", args.as_of)) if value}
    for claim in claims:
        body = {"text": claim.text, "documents": claim.sources, "legalrag": options}
        with post(
            args.url, "/v1/check", body | ({"question": claim.question} if claim.question else {})
        ) as response:
            try:
                sentences = msgspec.json.decode(response.read(), type=_Reply).sentences
            except msgspec.DecodeError:
                raise EngineError(f"{args.url} is not a legalrag server") from None
        if args.batch:  # one line a row, and a row is as good as its worst sentence
            worst = min(sentences, key=lambda s: (s.status == "verified", s.verdict == "NEUTRAL"))
            sentences = [msgspec.structs.replace(worst, text=claim.text)]
        yield from sentences


def _show(sentence: Sentence) -> None:
    mark = (
        "REJECTED"
        if sentence.status == "rejected"
        else "no claim"
        if sentence.verdict == "NEUTRAL"
        else sentence.status
    )
    print(f"{mark:<9} {' '.join(sentence.text.split())}")
    if sentence.status == "rejected":
        print(f"{'':<9} {(sentence.reason or 'rejected').replace('_', ' ')}")
        for span in sentence.evidence:
            text = " ".join(span.text.split())
            print(f"{'':<9} {span.source}: {text[:SHOWN]}{'…' * (len(text) > SHOWN)}")
