from types import SimpleNamespace

import pytest

from legalrag_engine.decoding.messages import Close, Keep, Score, Start
from legalrag_engine.decoding.placement import Placement
from legalrag_engine.errors import InputError
from legalrag_engine.runtime.replicas import Replica, split_replicas
from legalrag_engine.settings import Sampling

TEMPLATE = [0] * 40


def opening(source):
    return TEMPLATE + [source] * 300


def start(placement, request, source):
    return placement.replica_for(Start(request, opening(source) + [9] * 20, Sampling()))


def test_other_sources_go_to_the_idlest_replica_and_a_request_stays_where_it_began():
    placement = Placement(3)
    assert [start(placement, str(source), source) for source in (1, 2, 3)] == [0, 1, 2]
    assert [placement.replica_for(command) for command in (Keep("2", 0, 0), Close("2"))] == [1, 1]
    assert start(placement, "4", 4) == 1


def test_one_popular_source_spreads_under_load():
    placement = Placement(2)
    assert [start(placement, str(request), 1) for request in range(40)][:3] == [0, 0, 1]
    assert min(placement.open_requests) >= 17


def test_a_judges_prefill_follows_its_sources_however_busy_their_replica_is():
    placement = Placement(2)
    start(placement, "other", 1)
    home = start(placement, "answer", 2)
    scores = [Score(str(number), opening(2) + [number] * 900, [1], len(opening(2))) for number in range(9)]
    assert {placement.replica_for(score) for score in scores} == {home} == {1}


def test_each_replica_takes_the_next_gpus():
    replicas, flags, keywords = split_replicas(["--tp", "2", "--dp=3"], {"dtype": "half"})
    first = SimpleNamespace(device="cuda", tp_size=2, base_gpu_id=1, gpu_id_step=1, extra_metric_labels=None)
    assert [replica.settings(first)["base_gpu_id"] for replica in replicas] == [1, 3, 5]
    assert (flags, keywords) == (["--tp", "2"], {"dtype": "half"})
    assert split_replicas([], {"dp_size": 2}) == ([Replica(0, 2), Replica(1, 2)], [], {})


@pytest.mark.parametrize("count", ["0", "two"])
def test_a_wrong_count_is_refused(count):
    with pytest.raises(InputError, match="--dp"):
        split_replicas(["--dp", count], {})
