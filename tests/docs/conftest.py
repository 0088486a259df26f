"""What the docs and examples take for granted: a folder of files, a server, and a model."""

import gzip
import json
import shutil
from contextlib import chdir
from functools import partial

import pytest

import legalrag_engine
from legalrag_engine import Engine, EngineError
from legalrag_engine.law.build import build_corpus
from legalrag_engine.sample import STATUTES
from legalrag_engine.settings import SETTING_NAMES
from tests.office_files import docx, paragraph
from tests.rollout.endpoints import Endpoint, shadowing
from tests.tiny_model import TINY_SETTINGS

# The docs cite these two. The wording is invented.
CITED = [
    {
        "instrument": "BOE-A-1885-6627",
        "title": "Código de Comercio",
        "jurisdiction": "es",
        "language": "es",
        "article": "42",
        "text": "1. El barquero lleva un libro:\na) De los viajes.\nb) Del plazo para impugnar un despido.",
    },
    {
        "instrument": "ukpga/2010/15",
        "title": "Equality Act 2010",
        "jurisdiction": "uk",
        "language": "en",
        "article": "123",
        "text": "(1) A complaint about a ferry must be made within nine weeks.",
    },
]
ROWS = {
    "statutes/cited.jsonl": [row | {"in_force_from": "2000-01-01"} for row in CITED],
    "questions.jsonl": [{"query": "section 4 of the Ferry Act"}],
    "rows.jsonl": [{"source": "Children travel free.", "sentence": "Children travel free."}],
}


@pytest.fixture(scope="package")
def files(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("files")
    shutil.copytree(STATUTES, folder / "statutes")
    shutil.copy(STATUTES / "lighthouse-act.txt", folder / "act.txt")
    for name, rows in ROWS.items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "answer.txt").write_text("Under section 2 of the Ferry Act, children under seven travel free.")
    (folder / "lease.docx").write_bytes(docx(paragraph("The rent is due on Mondays.")))
    (folder / "catalogue.jsonl.gz").write_bytes(gzip.compress(b'{"id": "x", "title": "Canal Act 1990"}\n'))
    build_corpus(folder / "statutes", folder / "corpus", workers=1)
    with Endpoint() as production, shadowing(folder, production.url, server.url, key=server.key) as proxy:
        proxy.ask("Who travels free under section 2 of the Ferry Act?")
        proxy.new_pairs(1)
    proxy.log_dir.rename(folder / "shadow")
    shutil.copytree(server.audit_dir, folder / "audit")
    return folder


@pytest.fixture(scope="package")
def tiny_engine(tiny_model, files):
    with Engine(tiny_model, files / "corpus", max_tokens=30, **TINY_SETTINGS) as engine:
        yield engine


@pytest.fixture
def desk(files, tiny_engine, tmp_path, monkeypatch):
    """Work in a fresh copy of the files, where every `Engine(...)` is the one tiny engine."""
    shutil.copytree(files, tmp_path / "desk")
    monkeypatch.setattr(legalrag_engine, "Engine", partial(Borrowed, tiny_engine), raising=False)
    with chdir(tmp_path / "desk"):
        yield tmp_path / "desk"


class Borrowed:
    """Starting SGLang for each block would take minutes, so an engine's options go with each call instead."""

    def __init__(self, engine, model_path=None, corpus=None, **keywords):
        self._engine = engine
        self._options = {name: value for name, value in keywords.items() if name in SETTING_NAMES}

    def __getattr__(self, name):
        if self._engine is None:
            raise EngineError("the engine has been closed")
        member = getattr(self._engine, name)
        return partial(member, **self._options) if "ask" in name or "stream" in name else member

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._engine = None
