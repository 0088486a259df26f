import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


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
