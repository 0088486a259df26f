import os
import subprocess
import sys
from pathlib import Path


def test_flashinfer_reads_the_kept_slots_and_then_the_correction(tiny_model, tmp_path):
    program = Path(__file__).with_name("flashinfer_contract.py")
    environment = {**os.environ, "TRITON_INTERPRET": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, program, tiny_model, tmp_path]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.stdout.endswith("page size 1 holds\npage size 16 holds\n"), result.stderr
