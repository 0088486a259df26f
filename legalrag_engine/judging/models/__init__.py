"""The judges' models. These modules import torch, and are imported only in the worker process."""
