"""The ways of answering that bench/answer.py times. All get the same prompts, verdicts and corrections."""
