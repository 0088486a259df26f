from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Real legislation and labelled sets, which are kept beside the repository and never in it."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the test data is not at ../shared/data")
    return SHARED_DATA
