import runpy
from pathlib import Path

import pytest

from legalrag_engine import Claim, Document

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTS = {
    "batch_evaluation.py": ["plain 0 0 4 0", "verified 0 4 0", "no retries 0 4 0 0"],
    "custom_correction.py": ["In its words: I lost my umbrella", "So, in the same words"],
    "custom_judge.py": ["[cut: CONTRADICTION]"],
    "own_vector_store.py": ["Nearest of all: The time limit for an appeal", "With the filter: A claim for a"],
}


@pytest.mark.parametrize("name", sorted(file.name for file in EXAMPLES.glob("*.py")))
def test_an_example_runs_on_the_tiny_model(desk, capsys, name):
    runpy.run_path(EXAMPLES / name, run_name="__main__")
    printed = " ".join(capsys.readouterr().out.split())
    for expected in PRINTS[name]:
        assert expected in printed


def test_the_custom_judge_passes_what_the_tiny_model_cannot_write():
    example = runpy.run_path(EXAMPLES / "custom_judge.py")
    source = Document(**example["ACT"])
    judgement = example["shares_its_words"](Claim("A refund claim must be made within 14 days.", (source,)))
    (passage,) = judgement.evidence
    assert judgement.passed
    assert source.text[passage.start : passage.end] == passage.text == source.text.splitlines()[1]
