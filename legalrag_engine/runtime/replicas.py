"""Data parallelism: one host for each replica, on devices of its own.

SGLang's own controller is not used. It listens on every interface, and knows nothing of verdicts.
"""

import os
from argparse import ArgumentError, ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from legalrag_engine.errors import InputError


class Replica(NamedTuple):
    rank: int
    of: int

    def take_cores(self) -> None:
        """On a CPU, replicas that shared their cores would spin against each other."""
        cores = sorted(os.sched_getaffinity(0))
        if share := len(cores) // self.of:
            os.sched_setaffinity(0, cores[self.rank * share : (self.rank + 1) * share])

    def settings(self, server_args: Any) -> dict[str, Any]:
        """What sets this replica apart, given the settings of the first."""
        offset = self.rank * server_args.tp_size * server_args.gpu_id_step
        return {
            "base_gpu_id": server_args.base_gpu_id + (0 if server_args.device == "cpu" else offset),
            "extra_metric_labels": {**(server_args.extra_metric_labels or {}), "dp_rank": str(self.rank)},
        }


def split_replicas(
    flags: Sequence[str], keywords: Mapping[str, Any]
) -> tuple[list[Replica], list[str], dict[str, Any]]:
    """The replicas asked for, and the flags and keywords that each of them gets."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--dp", "--dp-size", "--data-parallel-size", type=int, default=1)
    try:
        given, other_flags = parser.parse_known_args(flags)
    except ArgumentError as error:
        raise InputError(str(error)) from None
    other_keywords = dict(keywords)
    count = other_keywords.pop("dp_size", given.dp)
    if not isinstance(count, int) or count < 1:
        raise InputError(f"--dp must be 1 or more, not {count!r}")
    return [Replica(rank, count) for rank in range(count)], other_flags, other_keywords
