"""The YAML between two `---` lines at the top of a text."""

import re

import yaml

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.rows import field_name

MAX_CHARACTERS = 1 << 20
MAX_DEPTH = 20  # the C parser's stack overflows on deep nesting
_FRONT_MATTER = re.compile(r"\s*---[^\S\n]*\n(.*?)\n---[^\S\n]*(?:\n|$)", re.DOTALL)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # every value stays a string
_ABSENT = ("", "~", "null")


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """A list comes back with `; ` between its members."""
    front = _FRONT_MATTER.match(text)
    if front is None:
        return {}, text
    try:
        loaded = _load(front[1].replace("\xa0", " "))
    except yaml.YAMLError as error:
        raise InputError(f"its front matter is not YAML: {clean(str(error))}") from None
    if not isinstance(loaded, dict):
        return {}, text
    header = {}
    for key, value in loaded.items():
        members = [
            member for member in (value if isinstance(value, list) else [value]) if isinstance(member, str)
        ]
        if (written := clean("; ".join(members))) not in _ABSENT:
            header[field_name(key)] = written
    return header, text[front.end() :]


def _load(source: str) -> object:
    if len(source) > MAX_CHARACTERS:
        raise InputError(f"its front matter is longer than {MAX_CHARACTERS:,} characters")
    depth = 0
    for event in yaml.parse(source, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            raise InputError(f"its front matter uses a YAML alias, or is nested more than {MAX_DEPTH} deep")
    return yaml.load(source, _LOADER)
