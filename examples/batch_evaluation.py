"""Compare arms of an experiment on one loaded model: the same questions, with the loop and without.

python examples/batch_evaluation.py

Four questions show the method and prove nothing. docs/live.md has a real evaluation.
"""

from collections import Counter

from legalrag_engine import Engine
from legalrag_engine.sample import sample_corpus

EXPECTED = {
    "How long is lost property kept under section 3 of the Ferry Act?": "three months",
    "How far from a dwelling must a hive stand under section 2 of the Beekeeping Act?": "25 metres",
    "Under section 4 of the Lighthouse Act, do I have six weeks to appeal?": "21 days",
    "How large is the fine under section 3 of the Lighthouse Act?": "400 crowns",
}
ARMS = {
    "plain": {"verify": False},
    "verified": {},
    "no retries": {"max_retries": 0},
}


def outcome(answer, fact):
    # A fallback quotation may hold the fact too, but it is not the model's answer.
    if any(fact in sentence.text for sentence in answer.sentences if sentence.status != "quoted"):
        return "right"
    return "withheld" if answer.human_intervention_required else "missed"


if __name__ == "__main__":
    row = "{:<12}{:>7}{:>10}{:>8}{:>11}".format
    print(row("arm", "right", "withheld", "missed", "rollbacks"))
    with sample_corpus() as corpus, Engine(corpus=corpus, max_tokens=60) as engine:
        for arm, options in ARMS.items():
            answers = engine.ask_many(list(EXPECTED), **options)
            counts = Counter(map(outcome, answers, EXPECTED.values()))
            rollbacks = sum(answer.rollbacks for answer in answers)
            print(row(arm, counts["right"], counts["withheld"], counts["missed"], rollbacks))
