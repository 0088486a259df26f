"""The README and the pages under docs/, and the commands in them."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{file.name}" for file in (ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def blocks(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info in languages]


@dataclass
class Command:
    words: list[str]
    stdin: str | None = None
    stdout: str | None = None

    @property
    def flags(self):
        return {found[1] for word in self.words if (found := re.match(r"\[?(--[a-z][a-z0-9-]+)", word))}

    @property
    def is_a_synopsis(self):
        return any(word.startswith(("[", "$")) and not word.startswith(("[{", '["')) for word in self.words)


def commands(script):
    """Each simple command, without the variables that are set for it. No shell runs the docs."""
    script = re.sub(r"(?m)(^| )# .*", "", script).replace("\\\n", " ")
    lexer = shlex.shlex(script, posix=True, punctuation_chars="|&;<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    for is_separator, group in groupby(lexer, key=lambda word: bool(re.fullmatch(r"[|&;\n]+", word))):
        command, words = Command([]), iter(group)
        for word in () if is_separator else words:
            if word == "<":
                command.stdin = next(words)
            elif word in (">", ">>"):
                command.stdout = next(words)
            elif command.words or not re.match(r"[A-Z_]+=", word):
                command.words.append(word)
        if command.words:
            yield command
