"""Compare a managed API's cost with self-hosting, from given prices and, if there is one, an audit log."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import asdict

from legalrag_engine.audit import read_records
from legalrag_engine.cli.batch import print_json
from legalrag_engine.cli.number_flags import add_number_flags, given_numbers
from legalrag_engine.errors import InputError
from legalrag_engine.rollout.cost import Costs, Inputs, costs
from legalrag_engine.rollout.traffic import measure


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--audit-dir", type=Path, metavar="DIR", help="measure the traffic from this log")
    parser.add_argument("--json", action="store_true")
    add_number_flags(parser, "inputs, which take the place of what the log measures", Inputs)


def run(args: Namespace) -> None:
    answers, measured = measure(read_records(args.audit_dir) if args.audit_dir else ())
    if args.audit_dir and not answers:
        raise InputError(f"the audit log in {args.audit_dir} holds no answer")
    given = given_numbers(args, Inputs)
    inputs = Inputs(**measured | given)
    origins = dict.fromkeys(Inputs.__struct_fields__, "default")
    origins |= dict.fromkeys(measured, "audit log") | dict.fromkeys(given, "given")
    result = costs(inputs)
    if args.json:
        return print_json({**asdict(result), "inputs": inputs, "origins": origins, "answers_read": answers})
    print(f"Inputs ({answers:,} answers read from the audit log)" if answers else "Inputs")
    for name, value in asdict(inputs).items():
        print(
            _row(name.replace("_", " "), f"{value:,.6g}" if value < 1e5 else f"{value:,.0f}", origins[name])
        )
    return print(_described(result))


def _described(result: Costs) -> str:
    api, loop, own = result.managed, result.thrashing, result.self_hosted
    shares = map(_percent, (api.tax_share_of_total, api.tax_share_of_generation))
    even = own.break_even_queries_per_day
    lines = [
        "\nManaged API, checked after generation",
        _row("generation", _money(api.generation)),
        _row("check", _money(api.check)),
        _row("regeneration tax", _money(api.tax), "{} of the total, {} of generation".format(*shares)),
        _row("a query", _money(api.total)),
        _row("a month", _money(api.monthly), f"{_money(api.tax_monthly)} of it tax"),
        "\nAgent thrashing on colliding article numbers",
        _row("an event", _money(loop.per_event), f"{loop.seconds_per_event:g} s"),
        _row("a month", _money(loop.monthly), f"{_money(loop.saved_monthly)} saved by binding the statute"),
        "\nSelf-hosted, checked in flight",
        _row("generation", _money(own.generation)),
        _row("judge", _money(own.judge)),
        _row("rollback tax", _money(own.tax)),
        _row("other", _money(own.other)),
        _row("a query, on busy GPUs", _money(own.total), _against_api(own.reduction)),
        _row("replicas, always on", f"{own.replicas:,}"),
        _row("a month", _money(own.monthly), f"{_money(own.saved_monthly)} saved, thrashing apart"),
        _row("break-even", "never") if even is None else _row("break-even", f"{even:,}", "queries a day"),
    ]
    return "\n".join(lines)


def _row(name: str, value: str, remark: str = "") -> str:
    return f"  {name:<26}{value:>12}  {remark}".rstrip()


def _money(amount: float) -> str:
    size = abs(amount)
    digits = f"{size:,.0f}" if size >= 100 else f"{size:.2f}" if size >= 1 else f"{size:.6f}".rstrip("0")
    return f"{'-' if amount < 0 else ''}${digits.rstrip('.')}"


def _against_api(reduction: float | None) -> str:
    if reduction is None:
        return ""
    return f"{abs(reduction):.1%} {'more' if reduction < 0 else 'less'} than the API"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
