"""Deciding whether the sources support a sentence. Importing this package loads no torch."""

from legalrag_engine.judging.check import check_text, cited_articles, cited_sources
from legalrag_engine.judging.judges import Judges, ResolvedJudge
from legalrag_engine.judging.protocol import Claim, Judge, Judgement, ServedModel
from legalrag_engine.judging.reading.passages import answering_passage, closest_passage
from legalrag_engine.judging.rules.early import early_fault

__all__ = [
    "Claim",
    "Judge",
    "Judgement",
    "Judges",
    "ResolvedJudge",
    "ServedModel",
    "answering_passage",
    "check_text",
    "cited_articles",
    "cited_sources",
    "closest_passage",
    "early_fault",
]
