import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from legalrag_engine.law.build import build_corpus
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import prepare


def postgres_with_pgvector():
    for folder in [*map(Path, os.get_exec_path()), *Path("/usr/lib/postgresql").glob("*/bin")]:
        if not all((folder / program).exists() for program in ("pg_config", "pg_ctl", "initdb")):
            continue
        share = subprocess.run([folder / "pg_config", "--sharedir"], capture_output=True, text=True).stdout
        if Path(share.strip(), "extension", "vector.control").exists():
            return folder
    pytest.skip("no PostgreSQL with pgvector on PATH or in /usr/lib/postgresql")


@pytest.fixture(scope="session")
def postgres():
    """A connection to a server of our own, which listens only on a socket in a private folder."""
    psycopg = pytest.importorskip("psycopg")
    programs = postgres_with_pgvector()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="pg") as folder:  # short, as a socket's path must be

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -p 5432 -c listen_addresses=''")
        try:
            address = {"host": folder, "port": 5432, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True, row_factory=psycopg.rows.dict_row) as connection:
                connection.execute("create extension vector")
                yield connection
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def invented_laws():
    def law(instrument, title, language, *provisions):
        common = {"instrument": instrument, "title": title, "language": language}
        names = ("article", "text", "in_force_from", "in_force_to")
        return [common | dict(zip(names, provision, strict=False)) for provision in provisions]

    return [
        *law(
            "lights",
            "Lighthouses Act",
            "en",
            ("1", "The keeper must inspect each lighthouse every spring.", "2000-01-01"),
            (
                "2",
                "A vessel that stays overnight pays a mooring fee of forty crowns.",
                "2000-01-01",
                "2010-01-01",
            ),
            ("2", "A vessel that stays overnight pays a mooring fee of ninety crowns.", "2010-01-01"),
            ("3", "A foghorn must sound every minute.", "2000-01-01", "2005-01-01"),
            ("4", "No hovercraft may land.", "2999-01-01"),
            ("5", "The lamp is trimmed at dusk.\n" * 300 + "Puffin colonies are left alone.", "2000-01-01"),
        ),
        *law(
            "harbours", "Harbours Act", "en", *[(str(n), "Mooring fee.", "1990-01-01") for n in range(1, 201)]
        ),
        *law(
            "molinos",
            "Ley de Molinos",
            "es",
            ("1", "El molinero engrasará las aspas cada invierno."),
            ("2", "La infracción leve prescribirá a los dos años."),
        ),
        *law("gondole", "Legge lagunare", "it", ("1", "Il barcaiolo custodisce la gondola.")),
        *law("ruches", "Loi apicole", "fr", ("1", "Les ruches sont déclarées en mairie.")),
    ]


@pytest.fixture(scope="session")
def index_laws():
    """Builds or updates a corpus of invented laws, with `change` applied to their rows."""

    def index(folder, change=lambda rows: rows, embed=False):
        (folder / "laws.jsonl").write_text("\n".join(map(json.dumps, change(invented_laws()))))
        build_corpus(folder / "laws.jsonl", folder / "corpus", prepare=lambda c: prepare(c, embed), workers=1)
        return Corpus.open(folder / "corpus")

    return index
