"""docs/deployment.md, run section by section in one shell."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from legalrag_engine.sample import STATUTES
from tests.serving import CLIENTS, LEGALRAG, free_port

ROOT = Path(__file__).parents[2]
_PORT = re.compile(r"\b(?:300\d\d|29000)\b")
_DONE = "-- the section is done --"


class Guide:
    def __init__(self, folder, shell):
        self.folder, self.shell = folder, shell
        text = (ROOT / "docs" / "deployment.md").read_text()
        self._ports = {port: str(free_port()) for port in set(_PORT.findall(text))}
        sections = (part.split("\n", 1) for part in re.split(r"^## ", self._with_ports(text), flags=re.M)[1:])
        blocks = {title: re.findall(r"```sh\n(.*?)```", body, re.S) for title, body in sections}
        self.not_yet_run = {title: commands for title, commands in blocks.items() if commands}

    def url(self, port):
        return self._with_ports(f"http://127.0.0.1:{port}")

    def follow(self, title):
        """Run the next block, which must be in this section. Returns what it printed."""
        assert title == next(iter(self.not_yet_run))
        block = self.not_yet_run[title].pop(0)
        if not self.not_yet_run[title]:
            del self.not_yet_run[title]
        return self.run(block)

    def run(self, commands):
        print(f"{{\n{commands}\n}} < /dev/null\necho '{_DONE}'", file=self.shell.stdin, flush=True)
        printed = ""
        for line in self.shell.stdout:
            if line == f"{_DONE}\n":
                return printed
            printed += line
        logs = [log.read_text()[-2000:] for log in self.folder.glob("*.log")]
        raise AssertionError("\n".join([commands, *logs]))

    def _with_ports(self, text):
        return _PORT.sub(lambda port: self._ports[port[0]], text)


@contextmanager
def opened_guide(folder, variables, serve_flags=()):
    """The commands are the page's own, but for the ports and these further flags of `legalrag serve`."""
    shutil.copytree(STATUTES, folder / "statutes")
    program = folder / "bin" / "legalrag"
    program.parent.mkdir()
    flags = shlex.join(map(str, serve_flags))
    program.write_text(
        f'#!/bin/sh\n[ "$1" = serve ] && set -- "$@" {flags}\nexec {shlex.join(LEGALRAG)} "$@"\n'
    )
    program.chmod(0o700)
    path = os.pathsep.join([str(program.parent), str(CLIENTS.parent), os.environ["PATH"]])
    with (
        (folder / "shell.log").open("w") as log,
        subprocess.Popen(
            ["bash", "-eu"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            cwd=folder,
            env={**os.environ, **variables, "PATH": path, "PYTHONPATH": str(ROOT)},
            start_new_session=True,
        ) as shell,
    ):
        guide = Guide(folder, shell)
        try:
            # A command that fails ends the shell, whose jobs would then hold our pipe open.
            guide.run("trap 'kill $(jobs -p)' EXIT")
            yield guide
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
