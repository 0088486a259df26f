import pytest

from legalrag_engine.server.errors import RateLimitError, describe_error
from legalrag_engine.server.limits import Limits


def test_each_address_has_an_allowance_that_grows_back_and_no_further():
    now = 0.0
    limits = Limits(at_once=5, a_minute=3, clock=lambda: now)

    def admitted(client):
        for count in range(100):
            try:
                with limits.admit(client):
                    pass
            except RateLimitError as error:
                assert describe_error(error)[0] == 429
                return count

    assert [admitted("a"), admitted("a"), admitted("b")] == [3, 0, 3]
    now += 20
    assert admitted("a") == 1
    now += 3600
    assert admitted("a") == 3


def test_a_request_that_fails_gives_its_place_back():
    limits = Limits(at_once=1, a_minute=10)
    with pytest.raises(ZeroDivisionError), limits.admit("a"):
        raise ZeroDivisionError
    assert limits.under_way == 0
