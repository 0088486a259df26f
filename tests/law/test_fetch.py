import io
import json
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from legalrag_engine.cli import main
from legalrag_engine.law import Corpus
from legalrag_engine.law.fetch import PUBLISHERS, resolve

URN = "urn:nir:stato:legge:2003-04-05;999"


class Publisher(BaseHTTPRequestHandler):
    """Plays the replies queued for each path, and repeats the last."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        self.server.requests[path] = self.headers, body
        queue = self.server.replies.get(path, [(404, b"")])
        status, content = queue.pop(0) if len(queue) > 1 else queue[0]
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.send_header("Location", "/moved")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.replies, server.requests, server.waits = {}, {}, []
        monkeypatch.setattr("time.sleep", server.waits.append)
        mirrors = [f"--mirror={name}=http://127.0.0.1:{server.server_port}" for name in PUBLISHERS]
        server.fetch = lambda *arguments: main(
            ["fetch", *arguments, *mirrors, "--out", str(tmp_path / "out")]
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_boe_and_uk(site, samples, tmp_path):
    boe = "/datosabiertos/api/legislacion-consolidada/id/BOE-A-2002-99999"
    site.replies[boe] = [(200, (samples / "boe.xml").read_bytes())]
    site.replies["/ukpga/2001/99/data.xml"] = [(202, b""), (429, b""), (307, b"")]
    site.replies["/moved"] = [(200, (samples / "clml.xml").read_bytes())]
    assert site.fetch("BOE-A-2002-99999", "ukpga/2001/99") == 0
    assert [wait for wait in site.waits if wait > 0.5] == [10, 1]
    assert site.requests[boe][0]["Accept"] == "application/xml"
    corpus = Corpus.open(tmp_path / "out")
    assert corpus.find("BOE-A-2002-99999", "1").version.current_to == date.today().isoformat()
    assert corpus.find("ukpga/2001/99", "1").version.heading == "Duties"


def test_a_text_that_the_boe_calls_outdated_is_not_current_to_today(site, samples, tmp_path):
    state = b'<estado_consolidacion codigo="4">Desactualizado</estado_consolidacion></metadatos>'
    content = (samples / "boe.xml").read_bytes().replace(b"</metadatos>", state)
    site.replies["/datosabiertos/api/legislacion-consolidada/id/BOE-A-2002-99999"] = [(200, content)]
    assert site.fetch("boe-a-2002-99999") == 0
    instrument = Corpus.open(tmp_path / "out").instrument("BOE-A-2002-99999")
    assert instrument.current_to < "2026" and "aún no ha incorporado" in instrument.notice


def test_normattiva_may_refuse_at_the_confirmation(site, capfd):
    site.replies["/ricerca-asincrona/nuova-ricerca"] = [(202, b"t1")]
    site.replies["/ricerca-asincrona/conferma-ricerca"] = [(200, b'{"stato": 5}')]
    assert site.fetch(URN) == 1 and "overloaded" in capfd.readouterr().err


def test_eurlex_takes_the_consolidation_that_applies_today(site, samples, tmp_path):
    consolidated = (samples / "eurlex.html").read_bytes()
    original = consolidated.replace(b'"reference">02003R9999', b'"hd-lg">EN</p><p>').replace(
        b"electric", b"oil"
    )
    listing = [{"celex": {"value": f"02003R9999-{day}"}} for day in ("20100101", "20200601", "29990101")]
    site.replies["/webapi/rdf/sparql"] = [(200, json.dumps({"results": {"bindings": listing}}).encode())]
    site.replies["/resource/celex/32003R9999"] = [(200, original)]
    site.replies["/resource/celex/02003R9999-20200601"] = [(200, consolidated)]
    assert site.fetch("32003R9999") == 0
    assert site.requests["/resource/celex/32003R9999"][0]["Accept-Language"] == "eng"
    corpus = Corpus.open(tmp_path / "out")
    assert "electric" in corpus.find("32003R9999", "1").version.text
    assert "oil" in corpus.find("32003R9999", "1", "2003-03-04").version.text


def test_normattiva_export(site, samples, tmp_path):
    export = io.BytesIO()
    with zipfile.ZipFile(export, "w") as archive:
        archive.write(samples / "akn.xml", "legge/akn.xml")
        archive.write(samples / "clml.xml", "unrelated.xml")
    site.replies["/ricerca-asincrona/nuova-ricerca"] = [(202, b'"t1"')]
    site.replies["/ricerca-asincrona/conferma-ricerca"] = [(200, b"{}")]
    site.replies["/ricerca-asincrona/check-status/t1"] = [(200, b'{"stato": 2}'), (303, b"")]
    site.replies["/collections/download/collection-asincrona/t1"] = [(200, export.getvalue())]
    assert site.fetch(URN) == 0
    search = json.loads(site.requests["/ricerca-asincrona/nuova-ricerca"][1])["parametriRicerca"]
    assert search == {"denominazioneAtto": "LEGGE", "annoProvvedimento": 2003, "numeroProvvedimento": 999}
    assert [record.id for record in Corpus.open(tmp_path / "out").instruments()] == [URN]


def test_each_failure_is_named_and_the_rest_is_indexed(site, samples, tmp_path, capfd):
    act = (samples / "clml.xml").read_bytes()
    replies = {99: (200, act), 1: (200, act), 2: (200, b"<html>Maintenance"), 3: (503, b""), 4: (500, b"")}
    replies |= {6: (300, b"<ul/>"), 7: (403, b"")}
    site.replies = {f"/ukpga/2001/{number}/data.xml": [reply] for number, reply in replies.items()}
    assert site.fetch(*(f"ukpga/2001/{number}" for number in (*replies, 5))) == 1
    errors = capfd.readouterr().err
    causes = ("another instrument", "not well-formed", "in 300 seconds", "HTTP 500", "no such text")
    for cause in (*causes, "several texts", "rate limit"):
        assert cause in errors
    assert len(list((tmp_path / "out/downloads").iterdir())) == 1
    assert Corpus.open(tmp_path / "out").instrument("ukpga/2001/99")


def test_a_bad_identifier_stops_before_any_request(site, capfd):
    assert site.fetch("ukpga/2001/99", "the big act") == 1
    assert "not an identifier" in capfd.readouterr().err and not site.requests


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("https://www.boe.es/buscar/act.php?id=BOE-A-1885-6627#a42", ("boe", "BOE-A-1885-6627")),
        ("https://www.legislation.gov.uk/ukpga/2010/15/section/13", ("uk", "ukpga/2010/15")),
        ("https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX%3A32016R0679", ("eurlex", "32016R0679")),
        (f"https://www.normattiva.it/uri-res/N2Ls?{URN}~art1", ("normattiva", URN)),
    ],
)
def test_links(link, expected):
    assert resolve(link) == expected
