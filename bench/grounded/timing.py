"""Time per sentence, one at a time, on the same rows and one thread each."""

import statistics
import time
from importlib.util import find_spec

from legalrag_engine.judging import Judges
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.judging.reading.source import read_source


async def measure(judges: Judges, rows: list[LabelledRow], quick: bool) -> list[dict]:
    few = 30 if quick else 100
    arms = [("rules", judges.resolve("rules"), 200), ("default", judges.resolve("default"), few)]
    if find_spec("legal_rag_verifier"):
        import torch

        from grounded.peer import Peer

        torch.set_num_threads(1)
        arms += [("peer-rules", Peer(nli=False), 200), ("peer-rules+deberta, quickened", Peer(nli=True), few)]
        arms += [("peer-rules+deberta, as shipped", Peer(nli=True, quickened=False), 2 if quick else 10)]
    await judges.load("default")
    results = []
    for name, judge, count in arms:
        for row in rows[-1 if "shipped" in name else -4 :]:
            await judge(row.claim)
        read_source.cache_clear()
        result = {"judge": name, "rows": count}
        # The first sentence on a source pays for reading and encoding it; later ones do not.
        for source in ("new",) if "shipped" in name else ("new", "known"):
            times = []
            for claim in [row.claim for row in rows[:count]]:
                start = time.perf_counter()
                await judge(claim)
                times.append(1000 * (time.perf_counter() - start))
            result[f"{source}_source_median_ms"] = round(statistics.median(times), 3)
            result[f"{source}_source_mean_ms"] = round(statistics.mean(times), 3)
        results.append(result)
    return results
