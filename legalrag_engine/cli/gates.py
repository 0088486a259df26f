"""Pass or fail the cutover, from the logs of `legalrag shadow`. Exits with 3 unless every gate passes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from legalrag_engine.audit import Record, read_records
from legalrag_engine.cli.batch import print_json, read_rows
from legalrag_engine.cli.number_flags import add_number_flags, given_numbers, number
from legalrag_engine.errors import InputError
from legalrag_engine.rollout.gates import Gate, Report, Size, Thresholds, decide
from legalrag_engine.rollout.labels import Label, by_id, sample, sheet
from legalrag_engine.rollout.observations import observe
from legalrag_engine.rollout.pairs import Pair, read_pairs

NOT_PASSED = 3
_FORMATS = {"hours": "{:.2f} h", "count": "{:g}", "rate": "{:.2%}", "ms": "{:.2f} ms", "ratio": "{:.2f}×"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "log_dir", type=Path, metavar="DIR", help="the proxy's --log-dir, or a folder of them"
    )
    parser.add_argument(
        "--audit-dir", type=Path, metavar="DIR", help="our server's: routing times, cut sentences"
    )
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--labels", metavar="FILE", help="a sheet that has been filled in")
    task.add_argument("--sheet", type=number(Size), metavar="N", help="print N random pairs to label instead")
    parser.add_argument("--json", action="store_true")
    add_number_flags(parser, "thresholds", Thresholds)


def run(args: Namespace) -> int:
    pairs = read_pairs(args.log_dir)
    records = read_records(args.audit_dir) if args.audit_dir else ()
    if args.sheet:
        _print_sheet(sample(pairs, args.sheet), records)
        return 0
    labels = by_id(read_rows(args.labels, Label) if args.labels else ())
    report = decide(observe(pairs, records, labels), Thresholds(**given_numbers(args, Thresholds)))
    (print_json if args.json else _print_report)(report)
    return 0 if report.passed else NOT_PASSED


def _print_sheet(pairs: list[Pair], records: Iterable[Record]) -> None:
    if not pairs:
        raise InputError("the log holds no pair with both answers")
    wanted = {pair.ours.answer.id for pair in pairs if pair.ours.answer}
    for row in sheet(pairs, {record.query_id: record for record in records if record.query_id in wanted}):
        print_json(row)


def _print_report(report: Report) -> None:
    print(f"{'Gate':<19}{'Status':<14}{'Value':>10}  {'Threshold':<13}Samples")
    for gate in report.gates:
        print(_line(gate))
    if report.errors:
        print("\nFailures: " + ", ".join(f"{count} {code}" for code, count in report.errors.items()))
    print("\nCutover: every gate passed." if report.passed else "\nCutover: not passed.")


def _line(gate: Gate) -> str:
    shown = _FORMATS[gate.unit].format
    name = gate.name.removesuffix("_ms").replace("_", " ")
    value = "-" if gate.value is None else shown(gate.value)
    threshold = f"{'≥' if gate.limit == 'min' else '≤'} {shown(gate.threshold)}"
    lacking = f" of {gate.needed:,}" if gate.samples < gate.needed else ""
    return f"{name:<19}{gate.status:<14}{value:>10}  {threshold:<13}{gate.samples:,}{lacking} {gate.counted}"
