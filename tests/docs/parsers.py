"""The real argument parser of each program that the docs name, without running the program."""

import argparse
import os
import runpy
import sys
from functools import cache
from importlib import import_module
from unittest.mock import patch

from tests.docs.pages import ROOT


class _ReachedError(Exception):
    """The script was about to read its arguments with this parser."""


@cache
def of_command(name):
    parser = argparse.ArgumentParser(prog=f"legalrag {name}", allow_abbrev=False)
    import_module(f"legalrag_engine.cli.{name}").configure(parser)
    return parser


@cache
def of_script(path):
    def stop(parser, *_):
        raise _ReachedError(parser)

    script = ROOT / path
    if "parse_args" not in script.read_text():
        return argparse.ArgumentParser(prog=path)
    with (
        patch.object(argparse.ArgumentParser, "parse_args", stop),
        patch.object(sys, "path", [str(script.parent), *sys.path]),
        patch.dict(os.environ),
    ):
        try:
            runpy.run_path(str(script), run_name="__main__")
        except _ReachedError as reached:
            return reached.args[0]


@cache
def sglangs_flags():
    from sglang.srt.server_args import ServerArgs

    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    return flags_of(parser)


def flags_of(parser):
    flags = set(parser._option_string_actions)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            flags.update(*map(flags_of, action.choices.values()))
    return flags
