"""`legalrag index`, with its router's and search indexes, killed or out of space midway."""

import subprocess
import sys

import pytest

from legalrag_engine import Corpus, Router
from legalrag_engine.cli import main
from legalrag_engine.retrieval import Searcher

STEPS = {
    "law.store.writer:Draft.put_merged": "Old",
    "routing.index:_store": "Old",
    "law.store.layout:_flush": "Old",
    "law.store.layout:write_manifest": "New",
}
# After one step, the process is killed, or can write no more. A limit on file size stands in for a full disk.
SCRIPT = """
import os, pkgutil, resource, sys
from legalrag_engine.cli import main
fault, step, *arguments = sys.argv[1:]
module, _, path = step.partition(":")
holder, _, name = path.rpartition(".")
owner = pkgutil.resolve_name(f"legalrag_engine.{module}:{holder}")
original = getattr(owner, name)
def failing(*values):
    result = original(*values)
    os.kill(os.getpid(), 9) if fault == "kill" else resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))
    return result
setattr(owner, name, failing)
sys.exit(main(["index", *arguments]))
"""


def served(folder):
    with Corpus.open(folder) as corpus:
        corpus.verify()
        text = Router(corpus).route("s. 1 Piers Act").citations[0].text
        assert [hit.text for hit in Searcher(corpus).search("anglers")] == [text]
        return text.split()[0]


@pytest.mark.parametrize(
    ("fault", "step"),
    [("kill", step) for step in STEPS] + [("full", step) for step in list(STEPS)[:2]],
)
def test_nothing_stored_is_lost(tmp_path, write_rows, fault, step):
    def arguments(word):
        row = {
            "instrument": "piers",
            "title": "Piers Act",
            "article": 1,
            "text": f"{word} anglers keep left.",
        }
        return [str(write_rows("law.jsonl", row | {"language": "en"})), "--out", str(tmp_path / "out")]

    assert main(["index", *arguments("Old")]) == 0
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, fault, step, *arguments("New")], capture_output=True, text=True
    )
    assert done.returncode == (-9 if fault == "kill" else 1)
    assert fault == "kill" or ("which is unchanged" in done.stderr and "Traceback" not in done.stderr)
    assert served(tmp_path / "out") == STEPS[step]
    assert main(["index", *arguments("New")]) == 0
    assert served(tmp_path / "out") == "New" and len(list(tmp_path.glob("out/generation-*"))) == 1
