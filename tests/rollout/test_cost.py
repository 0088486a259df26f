import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from legalrag_engine.audit.record import Policy, Record, RetrievalContext, Summary
from legalrag_engine.cli import main
from legalrag_engine.rollout.cost import Inputs, costs
from legalrag_engine.rollout.traffic import measure


def test_the_default_inputs_give_the_published_figures(capsys):
    assert main(["cost"]) == 0
    printed = capsys.readouterr().out
    for figure in ("$0.0205", "$0.0057", "21.7%", "27.8%", "$0.0263", "$0.09", "180 s", "$6,750", "$6,525"):
        assert figure in printed


@pytest.mark.parametrize(
    ("flags", "model", "name", "expected"),
    [
        ("--input-price 5 --output-price 25", "managed", "generation", 0.045),
        ("--input-price 5 --output-price 25", "managed", "tax", 0.0130),
        ("--collision-rate 1%", "thrashing", "monthly", 1350),
        ("--collision-rate 0.1", "thrashing", "monthly", 13_500),
        ("", "self_hosted", "generation", 0.00175),
        ("", "self_hosted", "total", 0.002985),
        ("--judge-ratio 0.54", "self_hosted", "reduction", 0.891),
        ("", "self_hosted", "replicas", 2),
        ("", "self_hosted", "break_even_queries_per_day", 3213),  # 24 × $3.50 / ($0.0263 − $0.00015)
    ],
)
def test_the_figures_follow_the_inputs(capsys, flags, model, name, expected):
    assert main(["cost", "--json", *flags.split()]) == 0
    assert json.loads(capsys.readouterr().out)[model][name] == pytest.approx(expected, rel=2e-4)


@settings(derandomize=True, deadline=None)
@given(
    st.builds(
        Inputs,
        replica_hour_price=st.floats(0.5, 60),
        replica_queries_per_hour=st.floats(100, 5000),
        peak_factor=st.floats(1, 5),
        fixed_monthly=st.floats(0, 50_000),
    )
)
def test_break_even_is_the_least_volume_that_saves_money(inputs):
    def saved(volume):
        return costs(replace(inputs, queries_per_day=volume)).self_hosted.saved_monthly

    even = costs(inputs).self_hosted.break_even_queries_per_day
    limit = even or 10_000_000
    assert all(saved(limit * step // 50 - 1) < 1e-6 for step in range(1, 51))
    assert even is None or saved(even) >= -1e-6


def test_a_free_api_is_never_worth_leaving(capsys):
    assert main(["cost", "--input-price", "0", "--output-price", "0", "--check-cost", "0"]) == 0
    assert capsys.readouterr().out.split()[-2:] == ["break-even", "never"]


@pytest.mark.parametrize(
    "flag",
    ["--error-rate=20", "--input-price=-1", "--output-tokens=0", "--step-cost=nan", "--input-price=2,5"],
)
def test_an_impossible_input_gets_one_line(capsys, flag):
    with pytest.raises(SystemExit):
        main(["cost", flag])
    (line,) = capsys.readouterr().err.splitlines()
    assert flag.partition("=")[0] in line


def test_traffic_is_measured_on_answers_and_volume_on_whole_days():
    def record(hour, prompt=1000, verify=True, outcome="answered", **summary):
        options = {"max_retries": 3, "max_rollbacks": 8, "quote_lock": True, "temperature": 0}
        return Record(
            query_id="q",
            timestamp=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=hour),
            kind="answer",
            interface="http",
            outcome=outcome,
            engine_version="0",
            policy=Policy(verify=verify, correction="turn", on_exhausted="quote", **options),
            retrieval_context=RetrievalContext(total_tokens=prompt),
            summary=Summary(**{"completion_tokens": 100, **summary}),
        )

    first_hours = [
        record(0, contradiction_count=2, discarded_tokens=30),
        record(0, prompt=4000),
        record(1, verify=False),
        record(2, prompt=0, outcome="refused"),
        record(3, prompt=9999, outcome="failed"),
    ]
    means = {"input_tokens": 2000, "output_tokens": 100, "error_rate": 0.5, "discarded_tokens": 30}
    assert measure(first_hours) == (4, means)
    count, measured = measure([*first_hours, record(48, prompt=0)])
    assert (count, measured) == (5, means | {"queries_per_day": 2.5, "peak_factor": 19.2})
