from contextlib import closing

import pytest

from legalrag_engine.audit.auditor import Auditor


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "audit"


@pytest.fixture
def auditor(folder):
    with closing(Auditor(folder)) as auditor:
        yield auditor
