from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import setup


def files(pattern: str) -> list[str]:
    return sorted(map(str, Path("csrc").rglob(pattern)))


ParallelCompile().install()
setup(
    ext_modules=[
        Pybind11Extension(
            "legalrag_engine._native",
            sources=files("*.cpp"),
            depends=files("*.h"),
            include_dirs=["csrc"],
            cxx_std=20,
        )
    ]
)
