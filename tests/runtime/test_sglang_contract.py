"""The table in docs/sglang.md against SGLang's source and ours. The rollback tests check the behaviour."""

import ast
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SRT = Path(distribution("sglang").locate_file("sglang/srt"))
TABLE = (ROOT / "docs" / "sglang.md").read_text(encoding="utf-8").partition("## What we touch")[2]
ROWS = [
    [re.findall("`(.+?)`", cell) for cell in line.split("|")[1:3]]
    for line in TABLE.splitlines()
    if line.startswith("| `")
]
LISTED = {name for _, names in ROWS for name in names}


@cache
def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_bytes())))


def nodes_in_sglang(modules):
    for path in (SRT.joinpath(*module.split(".")) for module in modules):
        yield from nodes_of(path / "__init__.py" if path.is_dir() else path.with_suffix(".py"))


def name_defined_by(node):
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.alias(asname=name):
            return name
        case ast.Attribute(attr=name, ctx=ast.Store()) | ast.Name(id=name, ctx=ast.Store()):
            return name


@pytest.mark.parametrize(("modules", "names"), ROWS, ids=[names[0] for _, names in ROWS])
def test_sglang_has_what_the_table_names(modules, names):
    assert not set(names) - set(map(name_defined_by, nodes_in_sglang(modules)))


def test_the_table_names_all_that_we_import_or_override():
    nodes = [node for file in (ROOT / "legalrag_engine" / "runtime").glob("*.py") for node in nodes_of(file)]
    imported = {
        alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("sglang")
        for alias in node.names
    }
    modules = {module for listed, _ in ROWS for module in listed}
    methods = {
        method.name
        for node in nodes
        if isinstance(node, ast.ClassDef)
        and any(getattr(base, "id", None) in imported for base in node.bases)
        for method in node.body
        if isinstance(method, ast.FunctionDef) and method.name != "__init__"
    }
    overrides = methods & {
        node.name for node in nodes_in_sglang(modules) if isinstance(node, ast.FunctionDef)
    }

    assert len(overrides) > 15
    assert not (imported | overrides) - LISTED - {module.rpartition(".")[2] for module in modules}
