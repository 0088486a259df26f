"""Fuzz the C++ and the readers under AddressSanitizer, for a bounded CPU time.

Needs clang and the `fuzz` extra. The build, the inputs found and any that fail go to build/fuzz/.
"""

import argparse
import importlib.util
import json
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "fuzz"
NATIVE = WORK / "_native.so"
TARGETS = ("scanner", "quotes", "lexer", "router", "statutes", "archives", "rows", "html", "word", "pdf")
FOLDERS = ("bindings", "quotes", "routing", "scanner")  # the C++ that reads text
FLAGS = "-std=c++20 -O1 -g1 -fPIC -D_GLIBCXX_ASSERTIONS -fsanitize=address,fuzzer-no-link,undefined"
TOKEN = re.compile(rb'<[^<>"]*>|\w+|\s+|.', re.DOTALL)
AWKWARD = ["", "0", "-1", "9" * 5000, "²", "١", "\n", " ", "\0", "((", "«", "9999-12-31", "0001-01-01", "."]


def build(compiler: str) -> None:
    import pybind11

    includes = [
        f"-I{path}" for path in (ROOT / "csrc", pybind11.get_include(), sysconfig.get_path("include"))
    ]
    headers = max(path.stat().st_mtime for path in ROOT.glob("csrc/**/*.h"))
    sources = [path for folder in FOLDERS for path in ROOT.glob(f"csrc/{folder}/*.cpp")]
    objects = {WORK / f"{path.parent.name}-{path.stem}.o": path for path in sources}
    for built, source in objects.items():
        if not built.exists() or built.stat().st_mtime < max(headers, source.stat().st_mtime):
            options = [*FLAGS.split(), "-fsanitize-trap=undefined", *includes]
            subprocess.run([compiler, *options, "-c", source, "-o", built], check=True)
    subprocess.run([compiler, "-shared", *objects, "-o", NATIVE], check=True)


def fuzz(name: str, seconds: float) -> dict:
    import atheris

    # libstdc++ comes early too, or the sanitizer cannot follow C++ exceptions.
    preload = f"{Path(atheris.path(), 'asan_with_fuzzer.so')} libstdc++.so.6"
    environment = {
        "LD_PRELOAD": preload,
        "ASAN_OPTIONS": "detect_leaks=0:handle_sigill=1:malloc_context_size=4",
    }
    log = WORK / f"{name}.log"
    with log.open("w") as errors:
        done = subprocess.run(
            [sys.executable, __file__, name, "--seconds", str(seconds), "--inside"],
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            check=False,
        )
    return {"target": name} | ({"failed": str(log)} if done.returncode else json.loads(done.stdout))


def inside(name: str, seconds: float) -> None:
    """Runs in a process that has the sanitizer loaded."""
    import atheris

    spec = importlib.util.spec_from_file_location("legalrag_engine._native", NATIVE)
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    sys.path.insert(0, str(ROOT))
    with atheris.instrument_imports(include=["legalrag_engine"], exclude=["legalrag_engine.retrieval"]):
        from tests import fuzz_targets

        check, seeds = getattr(fuzz_targets, name)()
    inputs = WORK / name
    inputs.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (inputs / f"seed-{number}").write_bytes(seed)
    deadline, runs = time.process_time() + seconds, 0

    def run(data: bytes) -> None:
        nonlocal runs
        check(data)
        runs += 1
        if time.process_time() > deadline:
            print(json.dumps({"inputs": runs, "cpu_s": seconds}), flush=True)
            os._exit(0)  # libFuzzer's own bound is on wall time

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        """Half the changes move whole words and tags, as changed bytes seldom leave markup well-formed."""
        chance, tokens = random.Random(seed), TOKEN.findall(data)
        if not tokens or chance.random() < 0.5:
            return atheris.Mutate(data, longest)
        at, donors = chance.randrange(len(tokens)), TOKEN.findall(chance.choice(seeds))
        start = chance.randrange(len(donors))
        borrowed = donors[start : start + chance.choice((0, 1, 1, 3, 9))]
        tokens[at : at + chance.choice((0, 1, 1, 3))] = chance.choice(
            [borrowed, [chance.choice(AWKWARD).encode()]]
        )
        return b"".join(tokens)[:longest]

    options = [
        "-seed=1",
        "-max_len=12000",
        "-timeout=120",
        "-rss_limit_mb=4096",
        f"-artifact_prefix={inputs}-",
    ]
    atheris.Setup([sys.argv[0], *options, str(inputs)], run, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=30, help="of CPU time for each target")
    parser.add_argument("--compiler", default="clang++")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    if args.inside:
        inside(args.targets[0], args.seconds)
    if not shutil.which(args.compiler):
        parser.error(f"{args.compiler} is not on PATH: install clang 16 or later, or give --compiler")
    WORK.mkdir(parents=True, exist_ok=True)
    build(args.compiler)
    failed = False
    for name in args.targets or TARGETS:
        print(json.dumps(result := fuzz(name, args.seconds)), flush=True)
        failed |= "failed" in result
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
