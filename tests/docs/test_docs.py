"""Every command, Python block and link of the README and docs/.

They run in order, page by page, on the files of conftest.py. A command that needs the network, a pretrained
model or minutes, or that never ends, has only its arguments parsed. Other programs' commands are not run.
"""

import importlib.util
import re
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import lancedb
import pytest

import legalrag_engine
from legalrag_engine.cli import main
from legalrag_engine.settings import DEFAULT_MODEL
from tests.docs import parsers
from tests.docs.pages import PAGES, ROOT, blocks, commands, inline, tokens
from tests.serving import CLIENTS, tiny_flags

SHELLS = ("sh", "bash")
DOCUMENTED_SERVER = "http://127.0.0.1:30000"
ONLY_PARSED = ("serve", "demo", "fetch", "calibrate")
RUN_ELSEWHERE = ("docs/deployment.md",)  # tests/production starts its servers
NOT_PASSED = 3  # a result of `gates` and of `check --strict`, and no error


def parser_and_arguments(command):
    match command.words:
        case ["legalrag", name, *arguments] if name.isalpha() and name.islower():
            return parsers.of_command(name), arguments
        case ["python" | "python3", script, *arguments] if script.endswith(".py"):
            return parsers.of_script(script), arguments
    return None, []


def check_flags(command, parser):
    unknown = command.flags - parsers.flags_of(parser)
    if unknown and parser.get_default("sglang_flags") is not None:
        # SGLang's parser takes a flag's first letters too.
        unknown = {flag for flag in unknown if not any(f.startswith(flag) for f in parsers.sglangs_flags())}
    assert not unknown, command


def cheap_form(name, args, arguments, server, model):
    """The arguments to run a command with, or None."""
    if name in ONLY_PARSED or getattr(args, "production", None) or getattr(args, "embed", None):
        return None
    if name == "check" and not args.url:
        return None if args.calibration else [*arguments, "--judge", "rules"]
    if name == "ask" and (args.corpus or "audit_dir" in args or args.model_path != DEFAULT_MODEL):
        return [*arguments, *tiny_flags(model), "--max-tokens=30"]
    return [*arguments, "--url", server.url] if name in ("ask", "check") else arguments


def run(command, arguments):
    with ExitStack() as stack:
        if command.stdin:
            stack.enter_context(patch.object(sys, "stdin", stack.enter_context(Path(command.stdin).open())))
        if command.stdout:
            stack.enter_context(
                redirect_stdout(stack.enter_context(Path(Path(command.stdout).name).open("w")))
            )
        assert main([command.words[1], *arguments]) in (0, NOT_PASSED), command


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, *SHELLS) and page not in RUN_ELSEWHERE]
)
def test_commands(page, desk, server, tiny_model, monkeypatch):
    monkeypatch.setenv("LEGALRAG_API_KEY", server.admin_key)
    for block in blocks(page, *SHELLS):
        subprocess.run(["bash", "-n"], input=block.content, text=True, check=True)
        for command in commands(block.content):
            parser, arguments = parser_and_arguments(command)
            if command.words[0] == "make":
                assert re.search(rf"(?m)^{command.words[1]}:", (ROOT / "Makefile").read_text()), command
            if parser:
                check_flags(command, parser)
            if parser and not command.is_a_synopsis:
                args, extra = parser.parse_known_args(arguments)
                assert not extra or hasattr(args, "sglang_flags"), command
                if command.words[0] == "legalrag":
                    cheap = cheap_form(command.words[1], args, arguments, server, tiny_model)
                    if cheap is not None:
                        run(command, cheap)


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text(page):
    for code in inline(page, "code_inline"):
        if code.content.startswith(("legalrag ", "python ")):
            for command in commands(code.content):
                if parser := parser_and_arguments(command)[0]:
                    check_flags(command, parser)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_blocks(page, desk, server):
    row = {"statute_id": "CdC", "article_no": "42", "vector": [1.0, 0.0]}
    names = {"table": lancedb.connect(desk / "store").create_table("chunks", [row]), "vector": row["vector"]}
    names["engine"] = legalrag_engine.Engine()
    for block in blocks(page, "python"):
        source = block.content.replace(DOCUMENTED_SERVER, server.url)
        source = re.sub(r'api_key=("[^"]*"|os.environ\[.*?\])', f'api_key="{server.key}"', source)
        code = compile("\n" * (block.map[0] + 1) + source, ROOT / page, "exec")
        if any(not url.startswith(server.url) for url in re.findall(r"https?://[^\s\"']+", source)):
            continue
        if all(map(importlib.util.find_spec, re.findall(r"(?m)^(?:from|import) (\w+)", source))):
            exec(code, names)
        elif CLIENTS.exists():
            subprocess.run([CLIENTS, "-c", source], check=True)


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for link in inline(page, "link_open", "image"):
        target, _, anchor = (link.attrs.get("href") or link.attrs["src"]).partition("#")
        if "://" not in target:
            file = ((ROOT / page).parent / target).resolve() if target else ROOT / page
            assert file.exists(), target
            assert not anchor or anchor in anchors(file.relative_to(ROOT)), f"{target}#{anchor}"


def anchors(page):
    found = tokens(str(page))
    titles = [found[number + 1].content for number, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
