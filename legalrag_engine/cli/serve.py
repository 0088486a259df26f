"""Run the patched SGLang server, with an OpenAI-compatible API."""

import os
from argparse import ArgumentParser, Namespace

from legalrag_engine.cli.engine_options import add_engine_flags, engine_keywords
from legalrag_engine.settings import GUARDED_OPTIONS


def configure(parser: ArgumentParser) -> None:
    add_engine_flags(parser)
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs an API key")
    parser.add_argument("--port", type=int, default=30000)
    parser.add_argument("--api-key", default=os.environ.get("LEGALRAG_API_KEY"), help="or LEGALRAG_API_KEY")
    parser.add_argument(
        "--allow",
        action="extend",
        nargs="+",
        default=[],
        choices=GUARDED_OPTIONS,
        metavar="OPTION",
        help=f"let a request change these: {', '.join(GUARDED_OPTIONS)}",
    )


def run(args: Namespace) -> None:
    import asyncio
    import logging

    from legalrag_engine.runtime.assembly import open_pipeline
    from legalrag_engine.server.serving import bind, serve

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with bind(args.host, args.port, keyed=bool(args.api_key)) as listener:
        opening = open_pipeline(args.model_path, args.corpus, engine_keywords(args), args.sglang_flags)
        asyncio.run(serve(opening, listener, args.api_key, args.allow))
