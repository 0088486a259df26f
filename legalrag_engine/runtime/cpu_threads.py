"""On a CPU the model takes every core, and steps aside while a judge in another process is at work."""

from collections.abc import Collection

import torch

from legalrag_engine.runtime.requests import AnswerReq, GatedReq, ScoreReq


class CpuThreads:
    def __init__(self) -> None:
        self._all = torch.get_num_threads()
        # The judge worker takes a quarter of the cores, and threads that share a core wait for each other.
        self._beside_judge = max(1, self._all - max(1, self._all // 4))

    def fit(self, reqs: Collection[GatedReq]) -> None:
        judged_here = any(isinstance(req, ScoreReq) for req in reqs)
        judging = not judged_here and any(
            isinstance(req, AnswerReq) and req.draft.awaits_verdict for req in reqs
        )
        threads = self._beside_judge if judging else self._all
        if threads != torch.get_num_threads():
            torch.set_num_threads(threads)
