"""Fitting a model judge's weights and threshold to labelled rows."""

import asyncio
import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from legalrag_engine.errors import InputError
from legalrag_engine.judging.calibration import Calibration
from legalrag_engine.judging.cascade import Cascade
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.labelled import LabelledRow

FOLDS = 5
FEWEST = 10  # rows of each label that reach the model
PULL = 3.0  # toward the weights that the judge has now, so that a few rows cannot wreck them
AT_ONCE = 32

Rate = tuple[float, float, float]  # with its 95% interval


class Measured(NamedTuple):
    row: LabelledRow
    settled: bool | None  # whether it passed, where no model was asked
    features: dict[str, float]


class Fit(NamedTuple):
    calibration: Calibration
    caught: Rate
    false_rejections: Rate
    rejected_by_rules: int  # right rows that no threshold can save


def wilson(count: int, total: int) -> Rate:
    rate, z2 = count / total, 1.96**2 / total
    centre, spread = rate + z2 / 2, math.sqrt(z2 * rate * (1 - rate) + z2 * z2 / 4)
    return (
        round(rate, 3),
        round(max(centre - spread, 0) / (1 + z2), 3),
        round((centre + spread) / (1 + z2), 3),
    )


async def measure_rows(cascade: Cascade, rows: Sequence[LabelledRow]) -> list[Measured]:
    if len(cascade.stages) != 1 or cascade.stages[0].remote:
        raise InputError(f"calibrate one model judge at a time, such as rules+nli; {cascade.name} is not one")

    async def measure(row: LabelledRow) -> Measured:
        case = Case(row.claim)
        if judgement := cascade.screen(case):
            return Measured(row, judgement.passed, {})
        return Measured(row, None, (await cascade.stages[0].observe(case)).features)

    measured: list[Measured] = []
    for first in range(0, len(rows), AT_ONCE):
        measured += await asyncio.gather(*map(measure, rows[first : first + AT_ONCE]))
    return measured


def fit(start: Calibration, measured: Sequence[Measured], tolerated: float, pull: float = PULL) -> Fit:
    """The threshold and the rates come from scores by weights that had not seen the row's group."""
    asked = [item for item in measured if item.settled is None]
    right = np.array([item.row.is_right for item in asked], dtype=bool)
    if min(right.sum(), (~right).sum()) < FEWEST:
        raise InputError(
            f"calibration needs {FEWEST} right and {FEWEST} wrong rows that the rules leave to the model; "
            f"there are {right.sum()} and {(~right).sum()}"
        )
    features = np.array([[*(item.features[name] for name in start.weights), 1.0] for item in asked])
    prior = np.array([*start.weights.values(), start.bias])
    folds = np.array(
        [zlib.crc32(str(item.row.group or item.row.claim.sources).encode()) % FOLDS for item in asked]
    )
    scores = np.empty(len(asked))
    for fold in range(FOLDS):
        held = folds == fold
        scores[held] = features[held] @ _regress(features[~held], right[~held], prior, pull)

    rights = sum(item.row.is_right for item in measured)
    by_rules = [item.row.is_right for item in measured if item.settled is False]
    ranked = np.sort(scores[right])
    spare = min(max(int(tolerated * rights) - sum(by_rules), 0), len(ranked) - 1)
    threshold = float(ranked[spare]) - 1e-6
    rejected = scores < threshold
    *weights, bias = _regress(features, right, prior, pull).tolist()
    return Fit(
        replace(
            start,
            weights=dict(zip(start.weights, weights, strict=True)),
            bias=bias,
            threshold=threshold,
            fitted=True,
        ),
        wilson(int(rejected[~right].sum()) + by_rules.count(False), len(measured) - rights),
        wilson(int(rejected[right].sum()) + sum(by_rules), rights),
        sum(by_rules),
    )


def _regress(
    features: NDArray[np.float64], right: NDArray[np.bool_], prior: NDArray[np.float64], pull: float
) -> NDArray[np.float64]:
    """Logistic regression in which right and wrong rows weigh the same in all."""
    if right.all() or not right.any():
        return prior
    share = np.where(right, 0.5 / right.mean(), 0.5 / (1 - right.mean()))
    stiffness = pull * np.append(features[:, :-1].var(axis=0) + 1, 0.01)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores, moved = features @ weights, weights - prior
        value = share @ (np.logaddexp(0, scores) - right * scores) + stiffness @ moved**2 / 2
        return value, features.T @ (share * (expit(scores) - right)) + stiffness * moved

    return np.asarray(minimize(loss, prior, jac=True, method="BFGS").x)
