"""A correction of your own: what the model reads in place of a rejected sentence.

python examples/custom_correction.py
"""

from legalrag_engine import Engine, Prefix, Rejection, UserTurn

ACT = {"id": "ferry", "text": "The operator must keep lost property for three months, and may then sell it."}


def ask_then_insist(rejection: Rejection) -> UserTurn | Prefix:
    # Neither repeats the rejected sentence, which the model would only copy.
    if rejection.retry == 0:
        return UserTurn(f"The law says: {rejection.passage}\nIn its words: {rejection.claim.question}")
    return Prefix(f"The law says: {rejection.passage}\nSo, in the same words:\n")


if __name__ == "__main__":
    # The rules reject most paraphrases, so there is likely to be something to correct.
    with Engine(judge="rules", correction=ask_then_insist, max_tokens=60) as engine:
        answer = engine.ask("I lost my umbrella last year. Can I still get it back?", [ACT], trace=True)
    for attempt in answer.trace:
        print(f"[{attempt.action}] {attempt.text}")
        if attempt.correction:
            print(f"    the model then read: {attempt.correction!r}")
    print(f"\n{answer.text}")
