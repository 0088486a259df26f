"""A model that needs no torch, for the worker's tests."""

import os
import time
from types import SimpleNamespace


class Fake:
    def __init__(self, name, device):
        print("noise on standard output", flush=True)
        time.sleep(float(name))
        self.device = SimpleNamespace(type="cpu")
        self.seen = []

    def batch_size(self, items):
        self.seen += items
        return [len(items)] * len(items)

    def history(self, items):
        return [self.seen] * len(items)

    def invert(self, items):
        return [1 / item for item in items]

    def sleep(self, items):
        return [time.sleep(item) for item in items]

    def crash(self, items):
        os._exit(1)
