import os
from pathlib import Path

import pytest

from tests.serving import server  # noqa: F401

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# The tests' models are too small for a second thread, and the tests themselves need a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared_data():
    """Real legislation and labelled sets, which are kept beside the repository and never in it."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the test data is not at ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests.tiny_model import write_tiny_model

    return write_tiny_model(tmp_path_factory.mktemp("tiny"))
