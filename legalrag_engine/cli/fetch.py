"""Download instruments from the BOE, legislation.gov.uk, Normattiva or EUR-Lex into a corpus."""

import argparse
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

from legalrag_engine.cli import index
from legalrag_engine.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "identifiers", nargs="+", metavar="ID", help="a publisher's identifier, or a link with one"
    )
    index.add_corpus_options(parser)
    parser.add_argument(
        "--language", action="append", metavar="CODE", help="of EU texts; repeat it (default: en)"
    )
    parser.add_argument(
        "--mirror",
        action="append",
        default=[],
        metavar="NAME=URL",
        help="another address for boe, uk, normattiva or eurlex",
    )


def run(args: argparse.Namespace) -> int:
    from legalrag_engine.law.fetch import PUBLISHERS, Session, download, resolve
    from legalrag_engine.law.fetch.publishers import EU_LANGUAGES
    from legalrag_engine.law.fetch.session import FetchError
    from legalrag_engine.law.model import Skipped
    from legalrag_engine.law.store.writer import claim

    wanted = list(dict.fromkeys(map(resolve, args.identifiers)))
    languages = [language.lower() for language in args.language or ["en"]]
    if unknown := set(languages) - EU_LANGUAGES.keys():
        raise InputError(f"{min(unknown)!r} is not the two-letter code of an official EU language")
    addresses = {name: publisher.address for name, publisher in PUBLISHERS.items()}
    for mirror in args.mirror:
        name, _, address = mirror.partition("=")
        if name not in addresses or not address.startswith(("http://", "https://")):
            raise InputError(f"--mirror takes NAME=URL, where NAME is one of {', '.join(addresses)}")
        addresses[name] = address

    folder = claim(args.out.expanduser()) / "downloads"
    folder.mkdir(exist_ok=True)
    files: list[Path] = []
    failed: list[Skipped] = []
    with closing(Session(addresses)) as session:
        for publisher, identifier in wanted:
            if sys.stderr.isatty():
                print(f"Fetching {identifier}", file=sys.stderr)
            try:
                files += download(session, publisher, identifier, languages, folder)
            except FetchError as error:
                failed.append(Skipped(identifier, str(error)))
    if not files:
        raise FetchError("; ".join(f"{item.source}: {item.reason}" for item in failed))
    index.print_report(args, index.update(args, files, current_to=date.today().isoformat()), failed)
    return 1 if failed else 0
