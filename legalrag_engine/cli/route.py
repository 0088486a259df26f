"""Bind the citations in a question to a corpus. No model is loaded."""

import argparse
from typing import Any

from msgspec import Struct

from legalrag_engine.cli.batch import print_json, read_rows
from legalrag_engine.errors import InputError
from legalrag_engine.results.route import Route


class Row(Struct):
    query: str
    as_of: str | None = None
    context: str | list[str | dict[str, Any]] | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("query", nargs="?", metavar="QUERY", help='such as "art. 42.1 b) CdC"')
    question.add_argument(
        "--batch", metavar="FILE", help="JSON Lines of {query, as_of?, context?}; - is standard input"
    )
    parser.add_argument("--corpus", required=True, metavar="DIR", help="a folder made by `legalrag index`")
    parser.add_argument(
        "--as-of", metavar="DATE", help="the day whose law applies, as YYYY-MM-DD (default: today)"
    )
    parser.add_argument(
        "--jurisdiction", help="settles names that several countries use: es, uk, it, fr or eu"
    )
    parser.add_argument("--context", action="append", metavar="TURN", help="an earlier turn; may be repeated")
    parser.add_argument("--json", action="store_true", help="print the route as JSON")


def run(args: argparse.Namespace) -> None:
    from legalrag_engine.law import Corpus
    from legalrag_engine.routing import Router
    from legalrag_engine.routing.dates import given_date

    as_of = given_date(args.as_of)
    with Corpus.open(args.corpus) as corpus:
        router = Router(corpus, args.jurisdiction)
        if args.batch is not None:
            for number, row in enumerate(read_rows(args.batch, Row), 1):
                try:
                    print_json(router.route(row.query, row.as_of or as_of, row.context or args.context))
                except InputError as error:
                    raise InputError(f"row {number}: {error}") from None
            return
        # A terminal in another encoding gives lone surrogates, which JSON cannot hold.
        route = router.route(args.query.encode(errors="replace").decode(), as_of, args.context)
    if args.json:
        print_json(route)
    else:
        print(_described(route))


def _described(route: Route) -> str:
    blocks = [f"{route.status}: {route.message}"]
    for citation in route.citations:
        version = citation.version
        facts = [citation.instrument]
        if citation.text and version.start:
            facts.append(f"from {version.start} ({version.date_kind.replace('_', ' ')})")
        if citation.text and version.current_to:
            facts.append(f"text as of {version.current_to}")
        blocks.append("\n".join(filter(None, [f"{citation.label} [{', '.join(facts)}]", citation.text])))
    return "\n\n".join(blocks)
