import subprocess
import sys
from datetime import date
from types import SimpleNamespace

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.results.route import RouteFilter
from legalrag_engine.retrieval import Scope, StatuteFilter, StoreFields


@pytest.mark.parametrize(
    ("include", "exclude"),
    [
        ((), ()),
        ((), (Scope("a"),)),
        ((Scope(" "),), ()),
        ((Scope("a", ("",)),), ()),
        ((Scope("a", "42"),), ()),
        ((Scope("a", ("1",)),), (Scope("a"),)),
        ((Scope("a", ("1",)),), (Scope("a", ("1", "2")),)),
    ],
)
def test_an_empty_filter_cannot_be_built(include, exclude):
    with pytest.raises(InputError):
        StatuteFilter(include, exclude)


def test_a_route_gives_a_filter_only_if_it_binds():
    bound = RouteFilter((Scope("a", ("1",)),), (Scope("b"),), date(2020, 1, 2))
    statute = StatuteFilter.from_route(SimpleNamespace(status="bound", filter=bound))
    assert (statute.include, statute.exclude, statute.as_of) == (bound.include, bound.exclude, bound.as_of)
    with pytest.raises(InputError, match="ambiguous"):
        StatuteFilter.from_route(SimpleNamespace(status="ambiguous", filter=RouteFilter()))


def test_a_whole_instrument_covers_its_articles():
    statute = StatuteFilter((Scope("a", ("1",)), Scope("a"), Scope("a", ("2",))))
    assert statute.to_lancedb(StoreFields()) == "`instrument` in ('a')"


def test_values_can_be_computed():
    fields = StoreFields(instruments=str.upper, articles=lambda number: [f"art_{number}", f"Art. {number}"])
    expected = '(instrument in ["CDC"] and article in ["art_42", "Art. 42"])'
    assert StatuteFilter.of("cdc", "42").to_milvus(fields) == expected


def test_what_a_store_cannot_express_is_an_error():
    with pytest.raises(InputError, match="no stored value for 'a'"):
        StatuteFilter.of("a").to_lancedb(StoreFields(instruments={"b": "B"}))
    with pytest.raises(InputError, match="no article field"):
        StatuteFilter((Scope("a"),), (Scope("a", ("1",)),)).to_lancedb(StoreFields(article=None))
    past = StatuteFilter.of("a", as_of="2005-06-01")
    with pytest.raises(InputError, match="no date fields"):
        past.to_lancedb(StoreFields())
    assert past.on(None).to_lancedb(StoreFields()) == "`instrument` in ('a')"


@pytest.mark.parametrize("fields", [{"instrument": "a` or `b"}, {"instrument": None}, {"in_force_to": "end"}])
def test_bad_fields_are_refused(fields):
    with pytest.raises(InputError):
        StoreFields(**fields)


def test_a_bad_date_is_refused():
    with pytest.raises(InputError, match="as_of"):
        StatuteFilter.of("a", as_of="1 June")


def test_a_hit_without_its_instrument_is_not_admitted():
    assert not StatuteFilter.of("a").admits({"text": "words"})


def test_importing_loads_no_store_and_no_model():
    heavy = "{'lancedb', 'pyarrow', 'numpy', 'torch', 'qdrant_client', 'pymilvus'}"
    code = f"import sys, legalrag_engine.retrieval; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
