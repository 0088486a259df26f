import subprocess
import sys
import time

import psutil
import pytest

from legalrag_engine.encoding import Model, ModelWorker
from legalrag_engine.errors import EngineError

FAKE = "tests.encoding.fake_model:Fake"


@pytest.fixture
def model():
    worker = ModelWorker(patience=2)
    yield Model(worker, FAKE, "0")
    worker.close()


def test_waiting_calls_run_as_one_batch_without_the_cancelled(model):
    model.submit("sleep", 0.5)
    calls = [model.submit("batch_size", number) for number in range(5)]
    calls.pop(2).cancel()
    assert [call.result() for call in calls] == [4] * 4
    assert model.submit("history").result() == [0, 1, 3, 4]


def test_one_bad_item_fails_alone(model):
    model.submit("sleep", 0.3)
    good, bad = model.submit("invert", 2), model.submit("invert", 0)
    assert good.result() == 0.5
    with pytest.raises(EngineError, match="ZeroDivisionError"):
        bad.result()


@pytest.mark.parametrize(("method", "complaint"), [("crash", "stopped"), ("sleep", "no answer")])
def test_a_dead_or_hung_worker_fails_its_calls_and_is_replaced(model, method, complaint):
    with pytest.raises(EngineError, match=complaint):
        model.submit(method, 60).result()
    assert model.submit("invert", 4).result() == 0.25


def test_a_slow_load_is_no_hang(model):
    assert model._replace(name="3").submit("invert", 1).result() == 1


def test_the_worker_is_silent_and_goes_with_its_parent(pytestconfig):
    script = f"""
import os, sys
import legalrag_engine.judging
from legalrag_engine.encoding import Model, ModelWorker
model = Model(ModelWorker(), {FAKE!r}, "0")
model.submit(None).result()
model.submit("sleep", 60)
print(model.worker.pid, "torch" in sys.modules, flush=True)
os._exit(0)
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=pytestconfig.rootpath, text=True, timeout=30
    )
    pid, has_torch = output.split()
    assert has_torch == "False"
    deadline = time.monotonic() + 10
    while any(p.pid == int(pid) and p.info["status"] != "zombie" for p in psutil.process_iter(["status"])):
        assert time.monotonic() < deadline
        time.sleep(0.05)
