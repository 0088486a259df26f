"""Keys, origins and ports of a server that has keys."""

import httpx
import pytest

from tests.server.bodies import CHAT, CHAT_PATH
from tests.serving import listening_addresses

STOCK_ROUTES = ["/generate", "/v1/completions", "/v1/responses", "/v1/messages", "/api/chat", "/invocations"]
STOCK_ROUTES += ["/update_weights_from_disk", "/release_memory_occupation", "/load_lora_adapter"]


@pytest.mark.parametrize("path", STOCK_ROUTES)
def test_stock_routes_are_closed_to_the_admin_too(server, path):
    with server.client(server.admin_key) as admin:
        assert admin.post(path, json={"text": "Hello", **CHAT}).status_code == 404


@pytest.mark.parametrize(
    ("method", "path", "statuses"),
    [
        ("GET", "/health", [200, 200, 200, 200]),
        ("GET", "/", [200, 200, 200, 200]),
        ("GET", "/v1/models", [401, 401, 200, 200]),
        ("GET", "/v1/models/tiny", [401, 401, 200, 200]),
        ("GET", "/server_info", [401, 401, 200, 200]),
        ("GET", "/metrics", [401, 401, 200, 200]),
        ("POST", CHAT_PATH, [401, 401, 400, 400]),
        ("POST", "/v1/route", [401, 401, 400, 400]),
        ("POST", "/v1/check", [401, 401, 400, 400]),
        ("GET", "/v1/audit/unknown", [401, 401, 403, 404]),
        ("POST", "/flush_cache", [401, 401, 403, 200]),
    ],
)
def test_each_route_with_no_key_a_wrong_one_the_api_key_and_the_admin_key(server, method, path, statuses):
    headers = [{}, *({"Authorization": f"Bearer {key}"} for key in ("x", server.key, server.admin_key))]
    assert [httpx.request(method, server.url + path, headers=h).status_code for h in headers] == statuses


def test_a_record_is_found_by_the_completions_id_and_a_stranger_leaves_none(server, http):
    first = http.post(CHAT_PATH, json=CHAT).json()
    assert httpx.post(server.url + CHAT_PATH, json=CHAT).headers["www-authenticate"] == "Bearer"
    second = http.post(CHAT_PATH, json=CHAT).json()
    with server.client(server.admin_key) as admin:
        records = [admin.get(f"/v1/audit/{reply['id']}").json() for reply in (first, second)]

    assert records[0]["query_id"] == first["legalrag"]["id"]
    assert records[1]["previous_hash"] == records[0]["audit_hash"]


def test_flushing_empties_the_cache(server, http):
    http.post(CHAT_PATH, json=CHAT).raise_for_status()
    with server.client(server.admin_key) as admin:
        pool = admin.post("/flush_cache").json()
    assert (pool["free"], pool["cached"], pool["open_requests"]) == (pool["total"], 0, 0)


def test_cors_is_closed(http):
    origin = {"Origin": "https://example.org"}
    preflight = http.options(CHAT_PATH, headers={**origin, "Access-Control-Request-Method": "POST"})
    assert preflight.status_code == 405
    assert "access-control-allow-origin" not in {
        *preflight.headers,
        *http.get("/health", headers=origin).headers,
    }


def test_nothing_listens_beyond_loopback(server):
    assert listening_addresses(server.process.pid) == {"127.0.0.1"}
