"""Run the patched SGLang server, with an OpenAI-compatible API."""

import os
from argparse import ArgumentParser, Namespace

from legalrag_engine.cli.engine_options import add_engine_flags, engine_keywords
from legalrag_engine.settings import GUARDED_OPTIONS


def configure(parser: ArgumentParser) -> None:
    add_engine_flags(parser)
    flag = parser.add_argument_group("serving").add_argument
    flag("--host", default="127.0.0.1", help="any but loopback needs an API key")
    flag("--port", type=int, default=30000)
    flag("--api-key", type=str.strip, default=os.environ.get("LEGALRAG_API_KEY"), help="or LEGALRAG_API_KEY")
    flag(
        "--admin-key",
        "--admin-api-key",
        type=str.strip,
        default=os.environ.get("LEGALRAG_ADMIN_KEY"),
        help="or LEGALRAG_ADMIN_KEY: reads audit records and flushes the cache",
    )
    flag(
        "--allow",
        action="extend",
        nargs="+",
        default=[],
        choices=GUARDED_OPTIONS,
        metavar="OPTION",
        help=f"let a request change these: {', '.join(GUARDED_OPTIONS)}",
    )
    flag(
        "--cors-origin",
        action="extend",
        nargs="+",
        default=[],
        metavar="ORIGIN",
        help="let web pages from these origins call the server",
    )
    flag(
        "--sources-in",
        action="append",
        default=[],
        metavar="FORM",
        help="where messages hold sources: langchain, llamaindex, system, name=NAME, or '<a> {context} </a>'",
    )
    flag(
        "--max-concurrent-requests",
        type=int,
        default=512,
        metavar="N",
        help="running or waiting (default: %(default)s)",
    )
    flag(
        "--max-requests-per-minute",
        type=int,
        default=60_000,
        metavar="N",
        help="from one address (default: %(default)s)",
    )


def run(args: Namespace) -> None:
    import asyncio
    import logging

    from legalrag_engine.runtime.assembly import open_pipeline
    from legalrag_engine.server.access import Access
    from legalrag_engine.server.limits import Limits
    from legalrag_engine.server.policy import Policy
    from legalrag_engine.server.prompt_forms import prompt_forms
    from legalrag_engine.server.serving import bind, serve

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    policy = Policy(
        Access(args.api_key, args.admin_key, args.cors_origin, args.host),
        Limits(args.max_concurrent_requests, args.max_requests_per_minute),
        args.allow,
        prompt_forms(args.sources_in),
    )
    with bind(args.host, args.port, keyed=bool(args.api_key)) as listener:
        keywords = engine_keywords(args)
        opening = open_pipeline(args.model_path, args.corpus, keywords, args.sglang_flags, interface="http")
        asyncio.run(serve(opening, listener, policy))
