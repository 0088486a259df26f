"""Fit a model judge's weights and threshold to labelled rows, and report recall beside false rejections."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from legalrag_engine.cli.batch import print_json, read_rows
from legalrag_engine.errors import InputError
from legalrag_engine.results.document import Document

if TYPE_CHECKING:
    from legalrag_engine.encoding import Model
    from legalrag_engine.judging.fitting import Fit
    from legalrag_engine.judging.labelled import LabelledRow


class _Served:
    """The served model's weights and prompt, without starting a server."""

    model: "Model"

    def __init__(self, name: str) -> None:
        self.name = name

    async def label_logits(
        self, sources: Sequence[Document], instruction: str, labels: Sequence[str]
    ) -> list[float]:
        from legalrag_engine.answering.prompts import plain

        parts = [
            *(f"Source: {plain(source.name)}\n{plain(source.text)}" for source in sources),
            plain(instruction),
        ]
        logits: list[float] = await self.model.call("label_logits", ("\n\n".join(parts), labels))
        return logits


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="JSON Lines of {source, sentence, label: supported|contradicted|unsupported}",
    )
    parser.add_argument("--judge", default="default", help="the judge as you will run it, with one model")
    parser.add_argument(
        "--false-rejections",
        type=float,
        default=0.1,
        metavar="RATE",
        help="of right sentences (default: 0.1)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("calibrations"), metavar="DIR", help="default: calibrations"
    )
    parser.add_argument("--model-path", metavar="MODEL", help="the served model, for the judge self")
    parser.add_argument("--nli-model", metavar="MODEL", help="another NLI model than the default")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(args: argparse.Namespace) -> None:
    from legalrag_engine.judging.labelled import LabelledRow

    if not 0 <= args.false_rejections < 1:
        raise InputError("--false-rejections is a rate from 0 to 1, such as 0.05")
    rows = list(read_rows(args.file, LabelledRow))
    for number, row in enumerate(rows, 1):
        if not row.sentence.strip() or not row.claim.sources:
            raise InputError(f"{args.file}, row {number}: a row needs a sentence and a source")
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out takes a folder, and {args.out} is a file")
    fitted = asyncio.run(_fit(args, rows))
    path = args.out / fitted.calibration.key.filename
    fitted.calibration.save(path)

    right = sum(row.is_right for row in rows)
    if fitted.false_rejections[0] > args.false_rejections + 1e-3:
        print(
            f"The rules alone reject {fitted.rejected_by_rules} right rows, which is over the rate.",
            file=sys.stderr,
        )
    if args.json:
        counts = {"right": right, "wrong": len(rows) - right}
        print_json(
            {
                "path": str(path),
                **counts,
                "caught": fitted.caught,
                "false_rejections": fitted.false_rejections,
            }
        )
        return
    rate = "{:.1%} (95% interval {:.1%} to {:.1%})".format
    print(f"Caught   {rate(*fitted.caught)} of {len(rows) - right} wrong sentences")
    print(f"Rejected {rate(*fitted.false_rejections)} of {right} right sentences")
    print(f"Saved {path}. Use it with --calibration {args.out}")


async def _fit(args: argparse.Namespace, rows: list["LabelledRow"]) -> "Fit":
    from legalrag_engine.judging import Judges
    from legalrag_engine.judging.chat import chat_model_in
    from legalrag_engine.judging.fitting import fit, measure_rows
    from legalrag_engine.judging.nli import DEFAULT_NLI_MODEL

    served = _Served(args.model_path) if args.model_path else None
    judges = Judges(served, nli_model=args.nli_model or DEFAULT_NLI_MODEL)
    if served:
        served.model = chat_model_in(judges.worker, served.name)
    try:
        cascade = judges.cascade(args.judge)
        measured = await measure_rows(cascade, rows)
        return fit(cascade.stages[0].calibration, measured, args.false_rejections)
    finally:
        await judges.close()
