"""The flags that `serve` and `ask` share."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from legalrag_engine.settings import DEFAULT_MODEL, Options

_FLAGS: dict[str, dict[str, Any]] = {
    "judge": {"help": "default, rules, nli, self, or a cascade such as rules+self"},
    "correction": {"help": "turn, short or prefix"},
    "max_retries": {"type": int, "metavar": "N", "help": "rewrites of one sentence"},
    "max_rollbacks": {"type": int, "metavar": "N", "help": "rewrites in one answer"},
    "on_exhausted": {"choices": ["quote", "mark", "drop"], "help": "what to do when those are spent"},
    "judge_timeout": {"type": float, "metavar": "SECONDS", "help": "for one verdict"},
    "as_of": {"metavar": "DATE", "help": "the date of the law, as YYYY-MM-DD (default: today)"},
    "max_tokens": {"type": int, "metavar": "N", "help": "of an answer"},
    "device": {"help": "cpu or cuda (default: a GPU if there is one)"},
    "audit_dir": {"metavar": "DIR", "help": "keep the audit log here (a server always keeps one)"},
    "audit_text": {
        "choices": ["none", "answers", "all"],
        "help": "the text that the log keeps; only `all` keeps questions (default: answers)",
    },
}


def add_engine_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--model-path", "--model", default=DEFAULT_MODEL, help="default: %(default)s")
    parser.add_argument("--corpus", metavar="DIR", help="a corpus built by `legalrag index`")
    for name, spec in _FLAGS.items():
        default = getattr(Options(), name, None)
        described = spec["help"] if default is None else f"{spec['help']} (default: {default})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=SUPPRESS, **{**spec, "help": described})
    parser.epilog = "Any other flag goes to SGLang."
    parser.set_defaults(sglang_flags=[])


def engine_keywords(args: Namespace) -> dict[str, Any]:
    """Only the flags that were given."""
    return {name: value for name, value in vars(args).items() if name in _FLAGS}
