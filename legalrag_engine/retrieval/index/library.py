"""LanceDB, without the half of its import time that goes to a REST client which a local store never uses."""

import sys
from importlib.util import find_spec, module_from_spec
from typing import Any


def _defer(package: str) -> None:
    """Run the package's `__init__` only when one of its names is asked for. Its submodules load as usual."""
    spec = None if package in sys.modules else find_spec(package)
    if spec is None or (loader := spec.loader) is None:
        return
    module = sys.modules[package] = module_from_spec(spec)

    def load(name: str) -> Any:
        if name.startswith("_") and name not in (
            "__all__",
            "__version__",
        ):  # asked of every module
            raise AttributeError(name)
        vars(module).pop("__getattr__", None)
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load


_defer("lance_namespace_urllib3_client")

import lancedb  # noqa: E402

__all__ = ["lancedb"]
