"""Wording that looks like a citation of a known instrument, and may not be one."""

import json

import pytest

from legalrag_engine.law import Corpus
from legalrag_engine.law.build import build_corpus
from legalrag_engine.routing import Router

CDC, GDPR = "BOE-A-1885-6627", "32016R0679"


def bound(route):
    return [(citation.instrument, citation.article) for citation in route.citations]


@pytest.mark.parametrize(
    "query",
    [
        "art. 1 del código de comercio lunar",
        "¿El art. 1 del Código de Comercio lunar obliga a algo?",
        "art. 1 del código civil de la luna",
        "art 5 del estatuto de los trabajadores autónomos",
        "article 1240 du code civil martien",
        "article 9 du code civil klingon",
        "art. 2043 codice civile marziano",
        "art. 14 de la constitución lunar",
        "section 13 of the Equality Act (Northern Ireland) 2010",
        "ancien article 1382 du code civil",
        "¿Qué decía el art. 42 CdC antes de 2008?",
    ],
)
def test_a_longer_name_or_a_vague_date_binds_nothing(router, query):
    route = router.route(query)
    assert route.status in ("ambiguous", "instrument_not_found")
    assert route.citations == ()


@pytest.mark.parametrize(
    "query",
    [
        "el código de comercio establece un plazo",
        "¿el art. 42 del código de comercio obliga a consolidar?",
        "¿El art. 42 del Código de Comercio modificó algo?",
        "¿qué dice el art. 42 del código de comercio exactamente?",
        "resume el art. 42 del Código de Comercio de forma breve",
        "dame el art. 1902 del código civil completo",
        "art. 1902 del código civil daño",
        "Le Code pénal punit le vol",
        "art. 2087 codice civile mobbing",
        "Il codice civile vieta il patto commissorio?",
    ],
)
def test_an_ordinary_word_after_a_name_raises_no_question(router, query):
    assert router.route(query).status == "bound"


@pytest.mark.parametrize(
    ("earlier", "turn", "expected"),
    [
        ("art. 1 del código de comercio lunar", "sí", [(CDC, "1")]),
        ("¿Qué dice el art. 42?", "código de comercio lunar", []),
        ("What does section 13 say?", "not the Equality Act", []),
        ("¿Qué decía el art. 42 CdC antes de 2008?", "en 2005", [(CDC, "42")]),
        ("art. 42 CdC", "¿y el artículo 5 del código?", [(CDC, "5")]),
        ("art. 42 CdC", "¿y el artículo 5 del reglamento?", []),
        ("art. 42 CdC", "¿y en Francia el artículo 5?", []),
        ("art. 42 CdC", "Otro tema: ¿qué dice el artículo 138?", []),
        ("art. 42 del CdC y el art. 5 del reglamento", "RGPD", [(CDC, "42"), (GDPR, "5")]),
    ],
)
def test_later_turns(router, earlier, turn, expected):
    assert bound(router.route(turn, context=earlier)) == expected


@pytest.fixture(scope="module")
def codes(tmp_path_factory):
    laws = {
        ("phares", "fr", "Code des phares"): ["L111-1", "L111-2", "L222-1"],
        ("quais", "fr", "Code des quais"): ["L111-1", "L111-2", "L333-1", "L333-2"],
        ("quais-2", "fr", "Code des quais, annexe II"): ["7"],
        ("buoys", "uk", "The Buoys Regulations 1992"): ["1", "2"],
    }
    rows = [
        {"instrument": name, "jurisdiction": place, "title": title, "article": article, "text": "Texte."}
        for (name, place, title), articles in laws.items()
        for article in articles
    ]
    folder = tmp_path_factory.mktemp("codes")
    (folder / "laws.jsonl").write_text("\n".join(map(json.dumps, rows)))
    build_corpus(folder / "laws.jsonl", folder / "corpus", workers=1)
    return Router(Corpus.open(folder / "corpus"))


@pytest.mark.parametrize(
    ("home", "text", "expected"),
    [
        ("phares", "Voir l'article L. 111-1.", [("phares", "L111-1")]),
        ("phares", "Le code des quais complète l'article L. 222-1.", [("quais", None), ("phares", "L222-1")]),
        (
            "phares",
            "Soit l'article L. 333-1, soit l'article L. 333-2 du code des quais.",
            [("quais", "L333-1"), ("quais", "L333-2")],
        ),
        (
            "phares",
            "Soit l'article L. 111-1, soit l'article L. 111-2 du code des quais.",
            [("quais", "L111-2")],
        ),
        ("phares", 'Il est dit : " Art. L. 111-1. Le quai est public. "', []),
        ("phares", "Voir l'article 7 de l'annexe 2 du code des quais.", [("quais-2", "7")]),
        ("phares", '" Art. 3. Voir l\'article L. 111-1 du présent code. "', []),
        ("buoys", "A buoy is lit under regulation 2.", [("buoys", "2")]),
        ("buoys", "A buoy is lit under section 2.", []),
        ("buoys", "In regulation 2, for “red” substitute “green”.", []),
        ("buoys", "S.I. 1980/5. Regulation 2 was amended.", []),
    ],
)
def test_bare_numbers_in_a_statute(codes, home, text, expected):
    assert bound(codes.route(text, context=home)) == expected


def test_a_number_from_elsewhere_is_not_said_to_be_missing_at_home(codes):
    (refusal,) = codes.route("Voir l'article L. 9999-1.", context="phares").refused
    assert (refusal.status, refusal.instrument) == ("ambiguous", None)


def test_nothing_is_in_force_before_the_year_in_its_title(codes):
    assert codes.route("reg. 2 Buoys Regulations 1992 as at 1991").status == "not_in_force"
    assert codes.route("reg. 2 Buoys Regulations 1992").status == "bound"


def test_an_order_whose_title_extends_an_acts_is_not_that_act(harbour):
    assert (
        harbour.route("article 3 of the Harbours Act 1995 Modification Order 2004").status
        == "instrument_not_found"
    )
    assert len(harbour.route("s. 3 Harbours Act 1995 Lighthouses Act 1990").citations) == 2
