"""Check, read, export and erase an audit log. DIR is one chain or a folder of them."""

import re
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime, time
from pathlib import Path

import msgspec

from legalrag_engine.audit import layout
from legalrag_engine.audit.checkpoint import Checkpoint, read_checkpoint
from legalrag_engine.audit.erasure import erase
from legalrag_engine.audit.export import write_csv
from legalrag_engine.audit.narration import narrate
from legalrag_engine.audit.record import json_schema
from legalrag_engine.audit.selection import Selection
from legalrag_engine.audit.verification import Report, verify_log
from legalrag_engine.cli.batch import print_json, read_rows
from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError

_ID = re.compile(r"(chatcmpl-)?[0-9a-f]{32}")


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    parsers = {}
    for action in (_verify, _show, _export, _erase, _checkpoint, _schema):
        name = action.__name__.lstrip("_")
        parsers[name] = own = actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        own.set_defaults(action=action)
        own.add_argument("--json", action="store_true", help="print JSON, one line for each result")
        if name != "schema":
            own.add_argument("folder", metavar="DIR", nargs="?", help="default: the server's default folder")
    for name in ("show", "export", "erase"):
        _add_selection(parsers[name])
    verify, export = parsers["verify"], parsers["export"]
    verify.add_argument(
        "--checkpoint", action="append", default=[], metavar="FILE", help="ones kept elsewhere; repeatable"
    )
    verify.add_argument("--public-key", metavar="HEX", help="the key that must have signed every checkpoint")
    verify.add_argument("--start", type=int, default=1, metavar="N", help="if the oldest files were retired")
    export.add_argument("--format", choices=["csv", "jsonl"], default="csv")
    export.add_argument("--rows", choices=["query", "sentence"], default="query", help="of the CSV")


def run(args: Namespace) -> int | None:
    folder = getattr(args, "folder", None)
    if folder and "ids" in args and _ID.fullmatch(folder) and not Path(folder).exists():
        args.ids, folder = [folder, *args.ids], None
    args.folder = folder or layout.default_folder()
    status: int | None = args.action(args)
    return status


def _verify(args: Namespace) -> int:
    """name the first edited, removed or reordered record"""
    kept: list[Checkpoint] = []
    for path in args.checkpoint:
        if not (found := list(read_rows(path, Checkpoint))):
            raise InputError(f"{path} holds no checkpoint")
        kept += found
    reports = verify_log(args.folder, kept, args.public_key, args.start)
    for report in reports:
        if args.json:
            print_json({"ok": not report.fault, **msgspec.structs.asdict(report)})
        else:
            print(f"{report.chain}: {_finding(report)}")
    return int(any(report.fault for report in reports))


def _show(args: Namespace) -> None:
    """print records, with what became of each sentence"""
    shown = 0
    for record in _selection(args).records(args.folder):
        shown += 1
        if args.json:
            print_json(record)
        else:
            print(narrate(record), end="\n\n")
    if args.ids and not shown:
        raise InputError(f"{args.folder} has no such record: {', '.join(args.ids)}")


def _export(args: Namespace) -> None:
    """print records as CSV or JSON Lines"""
    records = _selection(args).records(args.folder)
    if args.json or args.format == "jsonl":
        for record in records:
            print_json(record)
    else:
        write_csv(records, args.rows, sys.stdout)


def _erase(args: Namespace) -> None:
    """remove the text of records for good; the chain stays whole"""
    if (selection := _selection(args)) == Selection():
        raise InputError("say what to erase: an ID, --session, --question, --since or --before")
    result = erase(args.folder, selection)
    if args.json:
        print_json(result)
    else:
        print(f"Erased the text of {_records(result.erased)}.")
    if result.unreadable:
        raise InputError(f"these lines are no records, and keep their text: {'; '.join(result.unreadable)}")


def _checkpoint(args: Namespace) -> None:
    """print each chain's signed checkpoint, to keep elsewhere"""
    for chain in layout.chains(args.folder):
        if (checkpoint := read_checkpoint(chain)) is None:
            raise InputError(f"{chain} has no {layout.CHECKPOINT}")
        print_json(checkpoint)


def _schema(_: Namespace) -> None:
    """print the JSON Schema of a record"""
    print(msgspec.json.format(msgspec.json.encode(json_schema())).decode())


def _add_selection(parser: ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="*", help="an answer's id")
    parser.add_argument("--session", metavar="ID")
    parser.add_argument("--question", metavar="TEXT", help="found by its hash, so it must be exact")
    parser.add_argument("--since", metavar="DATE", help="ISO 8601; UTC unless it says otherwise")
    parser.add_argument("--before", metavar="DATE")


def _selection(args: Namespace) -> Selection:
    ids = tuple(name.removeprefix("chatcmpl-") for name in args.ids)
    return Selection(
        ids, args.session, args.question, _moment(args.since, "--since"), _moment(args.before, "--before")
    )


def _moment(text: str | None, flag: str) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.combine(given_day(text, flag), time())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _finding(report: Report) -> str:
    if report.fault:
        return f"FAILED: {report.fault.message}"
    erased = f", {report.erased} with their text erased" if report.erased else ""
    return f"intact: {_records(report.records)}{erased}, signed through record {report.signed_through}"


def _records(count: int) -> str:
    return f"{count} record{'' if count == 1 else 's'}"
