"""The files behind `--source`."""

import sys
from collections.abc import Iterable

from legalrag_engine.documents import read_document
from legalrag_engine.results.document import Document


def read_sources(paths: Iterable[str]) -> list[Document]:
    return [
        read_document(path, lambda notice: print(notice, file=sys.stderr)) for path in dict.fromkeys(paths)
    ]
