"""A question as weighted terms of one language."""

import math

from legalrag_engine.retrieval.analysis import Analyzer
from legalrag_engine.retrieval.index.vocabulary import Vocabulary

MAX_TERMS = 48
UNSEEN = 1e-5
# Stemmers keep apart "prescripción" and "prescribe": terms with a common root match in part.
ROOT_LETTERS = 4
RELATIVES = 6
RELATIVE_MATCH = 0.6


class Query:
    def __init__(self, question: str, language: str, vocabulary: Vocabulary, names: str = "") -> None:
        """The words of `names` are left out."""
        analyzer = Analyzer(language)
        terms = list(dict.fromkeys(analyzer.terms(question).split()))
        ignored = set(analyzer.terms(names).split())
        terms = [term for term in terms if term not in ignored]
        families = {term: _family(term, vocabulary) for term in terms}
        counts = {
            term: sum(match**2 * vocabulary.counts[relative] for relative, match in family.items())
            for term, family in families.items()
        }
        kept = set(sorted(terms, key=lambda term: counts[term] or math.inf)[:MAX_TERMS])
        terms = [term for term in terms if term in kept]
        # The root, because the rarest word of a question is often one that statutes do not use.
        weights = [math.sqrt(vocabulary.rarity(counts[term])) for term in terms]
        # Words that the corpus lacks keep their share, so that scores compare across languages.
        self.weights = [weight / sum(weights) for weight in weights]
        self.likelihood = sum(math.log(counts[term] / (vocabulary.passages + 1) + UNSEEN) for term in terms)
        """Of the question being in this language. Its stop words cost nothing, unlike another's."""
        self.matches: dict[str, tuple[int, float]] = {}
        """For a term of the corpus, which of the question's terms it matches, and how well."""
        for number, term in enumerate(terms):
            for relative, match in families[term].items():
                if match > self.matches.get(relative, (0, 0))[1]:
                    self.matches[relative] = (number, match)


def _family(term: str, vocabulary: Vocabulary) -> dict[str, float]:
    family = {term: 1.0} if vocabulary.counts[term] else {}
    if len(term) < ROOT_LETTERS or not term.isalpha():
        return family
    relatives = [
        other
        for other in vocabulary.starting_with(term[:ROOT_LETTERS])
        if other != term and (term.startswith(other) or other.startswith(term[: ROOT_LETTERS + 1]))
    ]
    relatives.sort(key=lambda other: -vocabulary.counts[other])
    return family | dict.fromkeys(relatives[:RELATIVES], RELATIVE_MATCH)
