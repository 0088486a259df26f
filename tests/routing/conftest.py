import gzip
import json

import pytest

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus
from legalrag_engine.routing import Router, prepare


@pytest.fixture(scope="session")
def real_law(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real-law")
    # Only those rows of the Spanish catalogue that share a number with a law under test.
    with gzip.open(shared_data / "law/catalogue/es.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [
            line
            for line in lines
            if any(n in json.loads(line)["title"][:40] for n in (" 5/2015,", " 5/2014,"))
        ]
    (folder / "es.jsonl").write_text("".join(rows), encoding="utf-8")
    names = [
        "es-markdown",
        "es-markdown-versions",
        "uk-clml",
        "it-akoma-ntoso",
        "it-text",
        "eu-formex",
        "fr-markdown",
    ]
    sources = [shared_data / f"law/core/{name}.tar.xz" for name in names]
    build_corpus([*sources, folder / "es.jsonl"], folder / "corpus", prepare=prepare)
    return Corpus.open(folder / "corpus")


@pytest.fixture(scope="session")
def router(real_law):
    return Router(real_law)


@pytest.fixture(scope="session")
def build_harbour_law():
    """Invented law, with identifiers and names of the user's own."""

    def build(folder, *more_rows):
        def law(instrument, title, *provisions, **common):
            keys = ("article", "text", "in_force_from", "in_force_to")
            common |= {"instrument": instrument, "title": title, "language": "en"}
            return [common | dict(zip(keys, provision, strict=False)) for provision in provisions]

        rows = [
            *law(
                "lights",
                "Lighthouses Act 1990",
                ("1", "(1) The keeper trims the lamp.\n(2) The keeper logs each ship.", "1990-01-01"),
                ("2", "The fee is forty crowns.", "1990-01-01", "2010-01-01"),
                ("2", "The fee is ninety crowns.", "2010-01-01"),
                ("3", "Except under section 2 of this Act, section 4 of the Harbours Act 1995 applies. "
                      "So do section 77 and section 1 of the Piers Act 1800.", "1990-01-01"),
                aliases=["LHA"],
            ),
            *law("harbours", "Harbours Act 1995", *[(str(n), "Moor.", "1995-01-01") for n in range(1, 10)]),
            *more_rows,
        ]  # fmt: skip
        (folder / "laws.jsonl").write_text("\n".join(map(json.dumps, rows)))
        build_corpus(folder / "laws.jsonl", folder / "corpus", prepare=prepare, workers=1)
        return folder / "corpus"

    return build


@pytest.fixture(scope="session")
def harbour_law(build_harbour_law, tmp_path_factory):
    return build_harbour_law(tmp_path_factory.mktemp("harbour"))


@pytest.fixture(scope="session")
def harbour(harbour_law):
    return Router(Corpus.open(harbour_law))
