"""A judge of your own: a sentence passes only if one line of a source holds most of its words.

python examples/custom_judge.py
"""

import re

from legalrag_engine import Claim, Engine, Evidence, Judgement

ACT = {
    "id": "ferry",
    "title": "Ferry Act",
    "text": "Children under seven travel free.\nA claim for a refund must be made within 14 days.",
}


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def shares_its_words(claim: Claim) -> Judgement:
    said = words(claim.text)
    lines = [
        Evidence(source.id, line.start(), line.end(), line[0])
        for source in claim.sources
        for line in re.finditer(r".+", source.text)
    ]
    closest = max(lines, key=lambda line: len(said & words(line.text)))
    share = len(said & words(closest.text)) / max(len(said), 1)
    if share >= 0.6:
        return Judgement("ENTAILMENT", confidence=share, evidence=(closest,))
    # The correction shows the model this evidence.
    return Judgement("CONTRADICTION", reason="not_stated", evidence=(closest,))


if __name__ == "__main__":
    with Engine(judge=shares_its_words, max_tokens=60) as engine:
        answer = engine.ask("How long do I have to claim a refund?", [ACT], trace=True)
    for attempt in answer.trace:
        print(f"[{attempt.action}: {attempt.verdict}] {attempt.text}")
    print(f"\n{answer.text}")
