from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension
from setuptools import setup


def extension(name: str, folders: list[str], **flags: list[str]) -> Pybind11Extension:
    def files(pattern: str) -> list[str]:
        return sorted(str(file) for folder in folders for file in Path("csrc", folder).glob(pattern))

    return Pybind11Extension(
        f"legalrag_engine.{name}",
        files("*.cpp"),
        depends=files("*.h"),
        include_dirs=["csrc"],
        cxx_std=20,
        **flags,
    )


ParallelCompile().install()
setup(
    ext_modules=[
        extension("_native", ["bindings", "quotes", "routing", "scanner"]),
        extension(
            "_attention",
            ["attention"],
            extra_compile_args=["-O3", "-ffp-contract=fast", "-fopenmp"],
            extra_link_args=["-fopenmp"],
        ),
    ]
)
