"""Rates with 95% intervals."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from legalrag_engine.judging.fitting import wilson
from legalrag_engine.judging.labelled import LabelledRow

RESAMPLES = 1000


def summarise(
    rows: Sequence[LabelledRow], passed: Sequence[bool], by_sentence: bool = False
) -> dict[str, object]:
    right = np.array([row.is_right for row in rows])
    rejected = ~np.array(passed)
    summary: dict[str, object] = {"right": int(right.sum()), "wrong": int((~right).sum())}
    for name, among in (("caught", ~right), ("false_rejections", right)):
        if among.any():
            summary[name] = wilson(int(rejected[among].sum()), int(among.sum()))
    if right.any() and not right.all():
        summary["balanced_accuracy"] = _balanced_accuracy(rows, right, rejected, by_sentence)
    return summary


def _balanced_accuracy(rows, right, rejected, by_sentence: bool) -> tuple[float, float, float]:
    """The interval resamples whole groups. `by_sentence` scores each distinct sentence apart and averages."""
    groups = np.unique([str(row.group or row.source) for row in rows], return_inverse=True)[1]
    strata = defaultdict(list)
    for number, row in enumerate(rows):
        strata[row.sentence if by_sentence else ""].append(number)
    draws = np.random.default_rng(0).multinomial(
        groups.max() + 1, np.full(groups.max() + 1, 1 / (groups.max() + 1)), RESAMPLES
    )
    weights = np.vstack([np.ones(len(rows)), draws[:, groups]])
    correct = right != rejected
    scores = []
    with np.errstate(invalid="ignore"):
        for members in map(np.array, strata.values()):
            sides = (members[right[members]], members[~right[members]])
            scores.append(
                sum(weights[:, side] @ correct[side] / weights[:, side].sum(axis=1) for side in sides) / 2
            )
    means = np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)
    low, high = np.nanpercentile(means[1:], [2.5, 97.5])
    return round(float(means[0]), 3), round(float(low), 3), round(float(high), 3)
