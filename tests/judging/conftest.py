import asyncio

import pytest

from legalrag_engine.judging import Claim, Judges
from legalrag_engine.judging.case import Case
from legalrag_engine.judging.rules import apply_rules
from tests.judging.samples import HARBOUR


@pytest.fixture
def ruling():
    """The rules' reason or verdict, or None where they leave the sentence to a model."""

    def rule(text, *sources, router=None, **fields):
        judgement = apply_rules(Case(Claim(text, sources or (HARBOUR,), **fields)), router)
        return judgement and (judgement.reason or judgement.verdict)

    return rule


@pytest.fixture(scope="session")
def real_judges():
    judges = Judges(device="cpu")
    asyncio.run(judges.load("default"))
    yield judges
    asyncio.run(judges.close())
