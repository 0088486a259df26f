"""The `legalrag` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from legalrag_engine.errors import LegalRagError

# Only the chosen module is imported, so that `--help` and `route` start at once.
COMMANDS = {
    "serve": "run the patched server",
    "ask": "stream one verified answer",
    "check": "judge text that was written elsewhere",
    "calibrate": "fit a judge to labelled rows",
    "index": "build or update a corpus from files and folders",
    "fetch": "download instruments from their publisher into a corpus",
    "route": "bind the citations in a question",
    "audit": "check, read, export and erase the audit log",
    "shadow": "mirror production's traffic, and move a share of it over",
    "gates": "pass or fail the cutover from the shadow logs",
    "cost": "compare a managed API's cost with self-hosting",
    "demo": "watch a sentence being cut and rewritten",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the sources are, whatever the locale
    arguments = list(sys.argv[1:] if argv is None else argv)
    overview = argparse.ArgumentParser(prog="legalrag", description="Legal answers, checked by the sentence.")
    commands = overview.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    name = overview.parse_args(arguments[:1]).command

    command = import_module(f"{__name__}.{name}")
    parser = _Parser(prog=f"legalrag {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    # A command that sets the default `sglang_flags` takes every flag that it does not know.
    args, unknown = parser.parse_known_args(arguments[1:])
    if hasattr(args, "sglang_flags"):
        args.sglang_flags = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        return command.run(args) or 0
    except BrokenPipeError:
        sys.stderr.close()  # the reader has gone, and Python would report the final flush too
        return 141
    except (LegalRagError, OSError) as error:
        print(f"legalrag {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")
