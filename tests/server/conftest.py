import pytest


@pytest.fixture
def http(server):
    with server.client() as client:
        yield client


@pytest.fixture
def record_of(server):
    """The audit record behind a reply."""

    def read(response):
        with server.client(server.admin_key) as admin:
            return admin.get(f"/v1/audit/{response.headers['x-request-id']}").raise_for_status().json()

    return read
