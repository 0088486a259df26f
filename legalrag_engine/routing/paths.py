"""Finds the subdivision that a path names within a provision."""

import re

from legalrag_engine.law import Part, Provision
from legalrag_engine.routing.forms import Jurisdiction

Path = tuple[str, ...]


def locate(version: Provision, path: Path, wording: str, style: Jurisdiction) -> list[Part]:
    """Every part that the path could mean. `wording` is the citation as it was written."""
    # An alinéa is counted, never labelled: "alinéa 2" is not the item "2°".
    counted = style.paragraph_word and path[-1].isdigit() and re.search(style.paragraph_word, wording)
    if not (counted and style.path == "listed"):
        for part in version.parts:
            if part.path == path:
                return [part]
    if counted or not version.parts:
        return _paragraph(version, path)
    # "letra c)" with no apartado means the only c) that there is.
    skips_a_level = not path[0][:1].isdigit() or not any(part.path[0][:1].isdigit() for part in version.parts)
    return [part for part in version.parts if skips_a_level and part.path[1:] == path]


def _paragraph(version: Provision, path: Path) -> list[Part]:
    text = version.text or ""
    parent = version.part(path[:-1]) if path[:-1] else Part((), 0, len(text))
    if not parent or not path[-1].isdigit() or len(path[-1]) > 3:
        return []
    lines = list(re.compile(r".+").finditer(text, parent.start, parent.end))
    return [Part(path, *line.span()) for line in lines[int(path[-1]) - 1 :][:1] if int(path[-1])]


def siblings(version: Provision, path: Path) -> tuple[Path, list[str]]:
    """The deepest existing ancestor of a missing path, and the labels of its children."""
    parent = path[:-1]
    while parent and not version.part(parent):
        parent = parent[:-1]
    depth = len(parent)
    return parent, [part.path[depth] for part in version.parts if part.path[:-1] == parent]
