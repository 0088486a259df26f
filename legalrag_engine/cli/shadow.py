"""Stand in front of an OpenAI-compatible endpoint, mirror its chat requests to a legalrag server, and log
each pair of answers. Without --production, show or change the share of a proxy that is running."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Annotated, get_args

from msgspec import Meta

from legalrag_engine.cli.batch import print_json
from legalrag_engine.cli.number_flags import number
from legalrag_engine.errors import InputError
from legalrag_engine.rollout.pairs import LoggedText
from legalrag_engine.rollout.shadow.share import Fraction, Share


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--log-dir", required=True, type=Path, metavar="DIR", help="for the pairs and the share"
    )
    parser.add_argument("--production", metavar="URL", help="the base URL that clients use today")
    parser.add_argument(
        "--url",
        default="http://127.0.0.1:30000",
        help="our server, whose key is LEGALRAG_API_KEY (%(default)s)",
    )
    parser.add_argument(
        "--share",
        type=number(Fraction),
        help="of conversations that our server answers, as 0.1 or 10%% (default: as last set, at first 0)",
    )
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs --api-key")
    parser.add_argument("--port", type=number(Annotated[int, Meta(ge=0, le=65535)]), default=30080)
    parser.add_argument(
        "--api-key",
        nargs="+",
        default=os.environ.get("LEGALRAG_SHADOW_KEYS", "").split(),
        metavar="KEY",
        help="admit only clients that send one of these production keys; or LEGALRAG_SHADOW_KEYS",
    )
    parser.add_argument(
        "--log-text",
        choices=get_args(LoggedText),
        default="answers",
        help="`all` adds the questions, which labelling needs (default: %(default)s)",
    )
    parser.add_argument(
        "--max-mirrors",
        type=number(Annotated[int, Meta(ge=1)]),
        default=32,
        metavar="N",
        help="under way at once; more are skipped, and logged as such (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=number(Annotated[float, Meta(gt=0)]),
        default=60,
        metavar="SECONDS",
        help="of silence, after which our server has failed (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the share as JSON")


def run(args: Namespace) -> None:
    share = Share(args.log_dir)
    if args.production is not None:
        return _serve(args, share)
    if not share.file.exists():
        raise InputError(f"no proxy has used {args.log_dir}: give --production to start one")
    if args.share is not None:
        share.set(args.share)
    if args.json:
        return print_json({"share": share.get()})
    return print(f"Our server answers {100 * share.get():g}% of conversations.")


def _serve(args: Namespace, share: Share) -> None:
    import logging

    from legalrag_engine.rollout.shadow.serving import ShadowSettings, base_url, serve
    from legalrag_engine.server.serving import bind

    if not all(args.api_key):
        raise InputError("--api-key is empty")
    settings = ShadowSettings(
        production=base_url(args.production, "--production"),
        ours=base_url(args.url, "--url"),
        our_key=os.environ.get("LEGALRAG_API_KEY", "").strip(),
        client_keys=args.api_key,
        log_dir=args.log_dir,
        log_text=args.log_text,
        max_mirrors=args.max_mirrors,
        timeout=args.timeout,
    )
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    with bind(args.host, args.port, keyed=bool(args.api_key)) as listener:
        args.log_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if args.share is not None or not share.file.exists():
            share.set(args.share or 0.0)
        if args.log_text != "all":
            logging.info(
                "Questions are not logged. To label the pairs from this log alone, use --log-text all"
            )
        serve(settings, listener)
