"""Times the router beside legal-rag-router on its 37 instruments, and again on the full corpus."""

import gzip
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from legalrag_engine.law import Corpus
from legalrag_engine.routing import Router

Row = dict[str, Any]
OPEN = """
import sys, time
from legalrag_engine.law import Corpus
from legalrag_engine.routing import Router
start = time.perf_counter()
assert Router(Corpus.open(sys.argv[1])).route("art. 42 CdC").citations
print(time.perf_counter() - start)
"""


def queries(catalogue: Path, count: int, seed: int) -> list[str]:
    """Seven in ten cite a provision that exists. The rest must be refused, or cite nothing."""
    with gzip.open(catalogue, "rt", encoding="utf-8") as lines:
        acts = [row for row in map(json.loads, lines) if "/ukpga/" in row["coordinate"]]
    sections = {
        act["title"]: found
        for act in acts
        if (found := [name[1:].split("/") for name in act["provisions"] if re.fullmatch(r"s\d[\w/]*", name)])
    }
    draw = random.Random(seed)
    made = []
    for _ in range(count):
        title, other = draw.sample(sorted(sections), 2)
        number, *path = draw.choice(sections[title])
        section = number + "".join(f"({step})" for step in path)
        second = draw.choice(sections[other])[0]
        invented = draw.choice(["Remote Working", "Digital Nomad Rights", "Lunar Mining", "Consumer Data"])
        bound = [
            f"s. {section} {title}",
            f"section {section} of the {title}",
            f"{title}, s {section}",
            f"What does section {section} of the {title} say?",
            f"My client was dismissed last month. Does s.{section} of the {title} give her a remedy?",
            f"Compare section {section} of the {title} with section {second} of the {other}",
            f"What does the {title} cover?",
        ]
        refused = [
            f"section {draw.randint(3000, 4000)} of the {title}",
            f"section {number} of the {invented} Act {draw.randint(2001, 2024)}",
            f"section {number} of the {title[:3]}{title[4:]}",
            f"What does section {number} say?",
            f"How long does an employer have to respond to a request made {draw.randint(2, 90)} days ago?",
        ]
        made.append(draw.choice(bound if draw.random() < 0.7 else refused))
    return made


def percentiles(
    routers: dict[str, Callable[[str], object]],
    warm_up: list[str],
    timed: list[str],
    clock: Callable[[], int],
) -> Row:
    """Each question is timed once, in blocks that alternate between the routers."""
    times: dict[str, list[int]] = {name: [] for name in routers}
    for route in routers.values():
        for query in warm_up:
            route(query)
    for start in range(0, len(timed), 250):
        for name, route in routers.items():
            for query in timed[start : start + 250]:
                before = clock()
                route(query)
                times[name].append(clock() - before)
    cuts = {name: statistics.quantiles(taken, n=100) for name, taken in times.items()}
    return {
        name: {"p50_us": round(cut[49] / 1e3, 1), "p99_us": round(cut[98] / 1e3, 1)}
        for name, cut in cuts.items()
    }


def time_routing(
    small: Path, full: Path, catalogue: Path, peer_index: Path | None, count: int, cpu_time: bool
) -> list[Row]:
    routers: dict[str, Callable[[str], object]] = {
        "37 instruments": Router(Corpus.open(small)).route,
        "full corpus": Router(Corpus.open(full)).route,
    }
    if peer_index:
        from legal_rag_router import Router as Peer

        routers["legal-rag-router"] = Peer.from_path(peer_index).route
    clock = time.thread_time_ns if cpu_time else time.perf_counter_ns
    measured = percentiles(
        routers, queries(catalogue, 1000, seed=0), queries(catalogue, count, seed=1), clock
    )
    ours = measured["37 instruments"]
    rows = [
        {"part": "speed", "router": name, "n": count}
        | times
        | {f"{key[:3]}_ratio": round(times[key] / ours[key], 2) for key in ours}
        for name, times in measured.items()
    ]
    return [*rows, time_start(full)]


def time_start(corpus: Path, runs: int = 7) -> Row:
    opening, command = [], []
    for _ in range(runs):
        opening.append(float(subprocess.check_output([sys.executable, "-c", OPEN, corpus])))
        start = time.perf_counter()
        subprocess.check_output(
            [sys.executable, "-m", "legalrag_engine", "route", "art. 42 CdC", "--corpus", corpus]
        )
        command.append(time.perf_counter() - start)
    medians = {"open_ms": statistics.median(opening), "command_ms": statistics.median(command)}
    return {"part": "start"} | {name: round(seconds * 1e3) for name, seconds in medians.items()}
