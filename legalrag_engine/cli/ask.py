"""Stream one verified answer. With neither a source nor a corpus, it comes from a fictional sample."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial

from legalrag_engine.cli.batch import print_json
from legalrag_engine.cli.engine_options import add_engine_flags, engine_keywords
from legalrag_engine.cli.sources import read_sources
from legalrag_engine.errors import InputError
from legalrag_engine.results.answer import Answer, Piece
from legalrag_engine.results.document import Document
from legalrag_engine.settings import DEFAULT_MODEL, SETTING_NAMES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("question")
    parser.add_argument(
        "--source", action="append", default=[], metavar="FILE", help="text, PDF, DOCX or HTML; repeatable"
    )
    parser.add_argument("--url", help="ask a running `legalrag serve` instead of loading a model")
    parser.add_argument("--json", action="store_true", help="print the whole Answer at the end")
    parser.add_argument("--trace", action="store_true", help="show every attempt, cut ones included")
    add_engine_flags(parser)


def run(args: Namespace) -> None:
    documents = read_sources(args.source)
    keywords = engine_keywords(args) | ({"trace": True} if args.trace else {})
    pieces = (_remote if args.url else _local)(args, documents, keywords)
    if args.json:
        *_, last = pieces
        print_json(last.answer)
    else:
        show(pieces)


def show(pieces: Iterable[Piece]) -> Answer:
    """The answer on standard output; what was cut, if traced, on standard error."""
    line_is_open = False
    for piece in pieces:
        if (attempt := piece.attempt) and attempt.action != "released":
            gap = "\n" if line_is_open else ""
            print(f"{gap}  [{attempt.action}: {attempt.reason}] {attempt.text}", file=sys.stderr)
            line_is_open = False
        line_is_open |= bool(piece.text)
        print(piece.text, end="\n" if piece.answer else "", flush=True)
    assert piece.answer
    return piece.answer


def _remote(args: Namespace, documents: list[Document], keywords: dict[str, object]) -> Iterator[Piece]:
    from legalrag_engine.cli.client import stream_answer

    if (
        args.corpus
        or args.sglang_flags
        or args.model_path != DEFAULT_MODEL
        or keywords.keys() - SETTING_NAMES
    ):
        raise InputError(
            "with --url, the corpus, the model, their settings and the audit log are the server's"
        )
    for piece in stream_answer(args.url, args.question, documents, keywords):
        if piece.answer:
            yield from (Piece(attempt=attempt) for attempt in piece.answer.trace or ())
        yield piece


def _local(args: Namespace, documents: list[Document], keywords: dict[str, object]) -> Iterator[Piece]:
    from legalrag_engine.engine import Engine
    from legalrag_engine.runtime.assembly import open_pipeline
    from legalrag_engine.sample import sample_corpus

    class OneQuestionEngine(Engine):
        """A question that the router answers alone loads no model."""

        _announce = partial(print, f"Loading {args.model_path} ...", file=sys.stderr)
        _open_pipeline = staticmethod(partial(open_pipeline, interface="cli", on_demand=_announce))

    with ExitStack() as stack:
        corpus = args.corpus
        if not (corpus or documents):
            print("Answering from the built-in sample, whose statutes are fictional.", file=sys.stderr)
            corpus = stack.enter_context(sample_corpus())
        engine = stack.enter_context(
            OneQuestionEngine(args.model_path, corpus, sglang_flags=args.sglang_flags, **keywords)
        )
        yield from engine.stream(args.question, documents)
