"""Fit the weights of retrieval/ranking.py to the dev questions. The test questions are never read."""

import argparse
from datetime import date
from pathlib import Path

import numpy as np
from retrieval import questions
from scipy.optimize import minimize
from scipy.special import softmax

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import prepare
from legalrag_engine.retrieval.candidates import CandidateFinder
from legalrag_engine.retrieval.ranking import company
from legalrag_engine.retrieval.signals import Signals

SHRINKAGE = 0.02


def examples(corpus: Corpus):
    finder = CandidateFinder(corpus, prepare(corpus), vectors=False)
    for question in questions("dev", corpus):
        candidates = finder.find(question.question, None, None, date.today())
        right = np.array([question.answered_by(c.row["instrument"], c.row["article"]) for c in candidates])
        if right.any():
            yield candidates, np.array([c.signals for c in candidates], float), right


def fit(features: list[np.ndarray], rights: list[np.ndarray]) -> np.ndarray:
    """Maximises the softmax probability of the right provision among each question's candidates."""

    def loss(weights):
        value, gradient = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for matrix, right in zip(features, rights, strict=True):
            chances = softmax(matrix @ weights)
            value -= np.log(chances[right].sum())
            gradient += (chances - chances * right / chances[right].sum()) @ matrix
        return value, gradient

    return minimize(loss, np.zeros(features[0].shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="a small corpus and a large one, ideally")
    found = [example for path in parser.parse_args().corpora for example in examples(Corpus.open(path))]
    candidates, features, rights = zip(*found, strict=True)
    alone = fit(features, rights)
    extended = [
        np.c_[matrix, company(c, list(matrix @ alone))]
        for c, matrix in zip(candidates, features, strict=True)
    ]
    *weights, company_weight = fit(extended, rights).round(1).tolist()
    print(f"WEIGHTS = {Signals(*weights)}\nCOMPANY_WEIGHT = {company_weight}")


if __name__ == "__main__":
    main()
