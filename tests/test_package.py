import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def printed(program):
    return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip()


def test_the_front_loads_neither_torch_nor_sglang():
    imports = "import sys; from legalrag_engine import Corpus, Engine, Router"
    assert printed(f"{imports}; print({{'torch', 'sglang'}} & set(sys.modules))") == "set()"


def test_our_kernels_folder_does_not_shadow_the_pypi_package():
    found = printed("from importlib.util import find_spec; print(find_spec('kernels').origin)")
    assert "site-packages" in found


def test_the_plugin_does_nothing_in_an_sglang_that_we_did_not_launch():
    program = "import sys; from legalrag_engine.runtime import plugin; plugin.install()"
    assert printed(f"{program}; print(plugin.cpu_platform(), 'sglang' in sys.modules)") == "None False"
