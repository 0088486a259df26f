"""Run the GPU tests and benchmarks on a host that has a GPU and no network. See docs/gpu.md.

python scripts/gpu.py bundle              where there is a network: fetch what the host lacks
python3 scripts/gpu.py run [STEP ...]     on the host, in a copy of this tree with gpu-bundle/
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "gpu-bundle" / "site.tar.xz"
STEPS = ["kernels", "answer", "rollback", "tests"]
MODEL, QUESTIONS = "llama-8b-shape", "questions.jsonl"
SITE = Path(gettempdir()) / f"legalrag-gpu-{os.getuid()}"
INSTALLED = SITE / "installed"

# What SGLang imports beyond a host's Python 3.12, torch 2.11, triton 3.6 and transformers 5.17.
PACKAGES = """
sglang==0.5.23 apache-tvm-ffi==0.1.11 compressed-tensors==0.18.0 xgrammar==0.2.7 openai==2.8.0
soundfile==0.13.1 annotated-types asttokens cffi dill distro executing fastapi gguf ipython
ipython-pygments-lexers jiter jsonschema jsonschema-specifications loguru matplotlib-inline msgspec
opentelemetry-api orjson partial-json-parser pexpect prompt-toolkit ptyprocess pure-eval pybase64 pycparser
pydantic pydantic-core python-multipart pyzmq referencing rpds-py setproctitle sniffio stack-data starlette
traitlets typing-inspection uvicorn wcwidth loky pystemmer zstandard backports.zstd
cachetools cryptography platformdirs rfc8785 legal-rag-verifier==0.4.0
"""

ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "SGLANG_SKIP_SGL_KERNEL_VERSION_CHECK": "1",
    "SGLANG_UNIFIED_RADIX_TREE_CORE_BACKEND": "python",
}
BENCH_SETTINGS = {
    "load_format": "dummy",
    "attention_backend": "triton",
    "sampling_backend": "pytorch",
    "cuda_graph_max_bs_decode": 256,
    "cuda_graph_max_bs_prefill": 1024,
    "mem_fraction_static": 0.9,
}


def bundle() -> None:
    pip = [sys.executable, "-m", "pip", "install", "--python-version", "3.12", "--only-binary", ":all:"]
    pip += [f"--platform=manylinux{tag}_x86_64" for tag in ("2014", "_2_17", "_2_27", "_2_28", "_2_34")]
    with TemporaryDirectory() as folder:
        site = Path(folder)
        loose = [package for package in PACKAGES.split() if not package.startswith("pydantic")]
        subprocess.run([*pip, "--no-compile", "--target", site, "pydantic"], check=True)  # it pins its core
        subprocess.run([*pip, "--no-compile", "--target", site, "--no-deps", *loose], check=True)
        shutil.rmtree(site / "sglang" / "multimodal_gen")
        for binary in (site / "sglang").glob("**/rust_extensions/**/*.so"):
            binary.unlink()
        add_benchmark_inputs(site)
        BUNDLE.parent.mkdir(exist_ok=True)
        with tarfile.open(BUNDLE, "w:xz") as archive:
            archive.add(site, ".")
    print(f"{BUNDLE}: {BUNDLE.stat().st_size >> 20} MiB")


def add_benchmark_inputs(site: Path) -> None:
    sys.path.insert(0, str(ROOT / "bench"))
    import answer
    import scripted

    scripted.write_scripted_model(site / MODEL, answer.SMALL_MODEL)
    (site / QUESTIONS).write_text("".join(json.dumps(row) + "\n" for row in answer.statute_questions(None)))


def run(steps: list[str], out: Path) -> int:
    os.chdir(ROOT)
    os.environ.update(ENVIRONMENT, PYTHONPATH=os.pathsep.join([str(ROOT), str(SITE)]))
    if not INSTALLED.exists():
        install()
    out.mkdir(parents=True, exist_ok=True)

    def benchmark(name: str) -> list[object]:
        files = ["--resume", out / f"{name}.jsonl", "--plot", out / f"{name}.png"]
        return [
            f"bench/{name}.py",
            "--model-path",
            SITE / MODEL,
            "--sglang",
            json.dumps(BENCH_SETTINGS | {"max_total_tokens": pool_tokens()}),
            *files,
        ]

    concurrency = ["--concurrency", "1", "8", "32", "256", "--questions", "4"]
    commands = {
        "tests": ["-m", "pytest", "tests/kernels", "tests/encoding/test_maxsim_kernel.py", "tests/runtime"],
        "kernels": ["bench/kernel_speed.py"],
        "rollback": benchmark("rollback"),
        "answer": [*benchmark("answer"), "--rows", SITE / QUESTIONS, "--judges", "self", *concurrency],
    }
    failed = [
        step for step in steps if subprocess.run([sys.executable, *commands[step]], check=False).returncode
    ]
    print(f"failed: {', '.join(failed)}" if failed else "all steps passed")
    return len(failed)


def pool_tokens() -> int:
    """Two engines share the GPU. Each needs 21 GiB beside its pool, and 128 KiB for a token."""
    import torch

    return (torch.cuda.get_device_properties(0).total_memory // 2 - (21 << 30)) * 9 // 10 >> 17


def install() -> None:
    SITE.mkdir(mode=0o700, exist_ok=True)
    with tarfile.open(BUNDLE) as archive:
        archive.extractall(SITE, filter="data")
    (SITE / "sgl_kernel").mkdir(exist_ok=True)
    shutil.copy(ROOT / "scripts" / "sgl_kernel_stand_in.py", SITE / "sgl_kernel" / "__init__.py")
    # The native module is built for the host's Python, and the metadata registers our entry points.
    build = ["setup.py", "-q", "build_ext", "--inplace", "egg_info"]
    subprocess.run([sys.executable, *build], check=True)
    INSTALLED.touch()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["bundle", "run"])
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"{', '.join(STEPS)} (default: all)")
    parser.add_argument("--out", type=Path, default=ROOT / "bench" / "results")
    args = parser.parse_args()
    sys.exit(bundle() if args.action == "bundle" else run(args.steps or STEPS, args.out.resolve()))
