"""Citations on which other systems fail, against the publishers' own files."""

import unicodedata
from datetime import date

import msgspec
import pytest

from legalrag_engine.results.route import Scope
from legalrag_engine.routing import Router

CDC, LGT, CC, ET = "BOE-A-1885-6627", "BOE-A-2003-23186", "BOE-A-1889-4763", "BOE-A-2015-11430"
EQA, HRA, GDPR = "ukpga/2010/15", "ukpga/1998/42", "32016R0679"
CIVILE = "urn:nir:stato:regio.decreto:1942-03-16;262"
PENALE = "urn:nir:stato:regio.decreto:1930-10-19;1398"
D231 = "urn:nir:stato:decreto.legislativo:2001-06-08;231"
CIVIL, COMMERCE = "LEGITEXT000006070721", "LEGITEXT000005634379"


def bound(route):
    return [(citation.instrument, citation.article, *citation.path) for citation in route.citations]


BOUND = {
    "Reproduce the exact text of Art. 42.1, letra b) of the Código de Comercio.": [(CDC, "42", "1", "b")],
    "¿Qué establece el apartado c) del Artículo 42 del Código de Comercio?": [(CDC, "42", "1", "c")],
    "How does the Equality Act 2010 interact with section 3 HRA?": [(EQA, None), (HRA, "3")],
    "My lease, section 4, conflicts with the Equality Act 2010": [(EQA, None)],
    "paragraph (a) of subsection (1) of section 123 of the Equality Act 2010": [(EQA, "123", "1", "a")],
    "section thirteen of the Equality Act 2010": [(EQA, "13")],
    "section 13 of the Equality Act 2010 and Article 82 GDPR": [(EQA, "13"), (GDPR, "82")],
    "arts. 66 bis, 67 y 68 a 70 LGT": [(LGT, article) for article in ("66 bis", "67", "68", "69", "70")],
    "art. 42 del código mercantil; art. 42 del Codi de Comerç": [(CDC, "42"), (CDC, "42")],
    "art. 1 c.c.; art. 12 preleggi": [(CIVILE, "1"), (CIVILE, "preleggi 12")],
    "art. 25-ter, comma 1, lett. b), del D.Lgs. 8 giugno 2001, n. 231": [(D231, "25 ter", "1", "b")],
    "art. 25-nonies e 25 novies d.lgs. 231/01": [(D231, "25 novies"), (D231, "25 novies")],
    "art. 648-ter.1 c.p.": [(PENALE, "648 ter 1")],
    "¿Qué dice el art. 1 CC?": [(CC, "1")],
    "Que dit l'article 1er du CC ?": [(CIVIL, "1")],
    "art. 1240 del Código Civil francés": [(CIVIL, "1240")],
    "el 1.902 del Código Civil": [(CC, "1902")],
    "artículo cuarenta y dos del C. de C.": [(CDC, "42")],
    "letras a) a c) del apartado 1 del art. 42 CdC": [(CDC, "42", "1", letter) for letter in "abc"],
    "art. 42, apartados 1 y 2, del Código de Comercio": [(CDC, "42", "1"), (CDC, "42", "2")],
    "art. 42 del Código de Comercio y de la LGT": [(CDC, "42"), (LGT, "42")],
    "arts. 67 a 70 LGT salvo el 68": [(LGT, "67"), (LGT, "69"), (LGT, "70")],
    "¿Se aplica o no el art. 42 CdC?": [(CDC, "42")],
    "disposición final segunda de la Ley 58/2003": [(LGT, "disposición final 2")],
    "Equality Act 2010 s. 13, Human Rights Act 1998 s. 3": [(EQA, "13"), (HRA, "3")],
    "section 13 of the Equality Act 2010, 3 months later": [(EQA, "13")],
    "Under the Equality Act, what does section 27 protect?": [(EQA, "27")],
    "Equality Act 2010 (as amended), s. 13": [(EQA, "13")],
    "Article 8 of Schedule 1 to the Human Rights Act 1998": [(HRA, "schedule 1 article 8")],
    "The HRA applies. See Schedule 2 to that Act.": [(HRA, "schedule 2")],
    "Art. 6 Abs. 1 lit. f DSGVO": [(GDPR, "6", "1", "f")],
    "Articles 13-14 of Regulation (EU) 2016/679": [(GDPR, "13"), (GDPR, "14")],
    "l'article 9 et le deuxième alinéa de l'article 1242 du code civil": [(CIVIL, "9"), (CIVIL, "1242", "2")],
    "article L. 233-3": [(COMMERCE, "L233-3")],
    "clause pénale 1231-5 du code civil": [(CIVIL, "1231-5")],
    "L442-6 C. com. rupture brutale": [(COMMERCE, "L442-6")],
    "https://www.boe.es/buscar/act.php?id=BOE-A-1885-6627#a42": [(CDC, "42")],
    "https://www.legislation.gov.uk/ukpga/2010/15/section/123/1/a": [(EQA, "123", "1", "a")],
    "https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX%3A32016R0679": [(GDPR, None)],
}


@pytest.mark.parametrize("query", BOUND)
@pytest.mark.parametrize(
    "retype",
    [str, lambda text: unicodedata.normalize("NFD", text).replace(" ", "\xa0 ")],
    ids=["as written", "decomposed"],
)
def test_binds(router, query, retype):
    route = router.route(retype(query))
    assert (route.status, bound(route)) == ("bound", BOUND[query])


@pytest.mark.parametrize("retype", [str.upper, str.lower])
@pytest.mark.parametrize("query", list(BOUND)[:12])
def test_letter_case_does_not_matter(router, query, retype):
    assert bound(router.route(retype(query))) == BOUND[query]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("art. 1 CC", "ambiguous"),
        ("¿Qué dice el artículo 1902?", "ambiguous"),  # laws that are only catalogued may have one too
        ("RDL 5/2015", "ambiguous"),
        ("Ley 5/2014, de 25 de julio", "ambiguous"),
        ("section 21 of the Housing Act", "ambiguous"),
        ("art. 42 CdC a fecha de 31 de febrero de 2005", "ambiguous"),
        ("art. 6 de la Ley Orgánica 15/1999", "not_in_force"),
        ("section 13 of the Equality Act 2010 as at 1 January 1980", "not_in_force"),
        ("section 13 of the Equality Act 2010 as at 2015", "out_of_coverage"),
        ("STS 123/2019", "out_of_coverage"),
        ("Cass. n. 1234/2020", "out_of_coverage"),
        ("[2020] UKSC 12", "out_of_coverage"),
        ("ECLI:ES:TS:2019:1234", "out_of_coverage"),
        ("section 4 of the Remote Working Rights Act 2019", "instrument_not_found"),
        ("section 13 of the Gender Equality Act 2010", "instrument_not_found"),
        ("section 13 of the gender equality act 2010", "instrument_not_found"),
        ("section 13 of the Equality Act 2019", "instrument_not_found"),
        ("section 13 of the Remote Act 2010 (c. 15)", "instrument_not_found"),
        ("reg. 2 of the Equality Act 2010 (Hovercraft) Regulations 2011", "instrument_not_found"),
        ("Article 6 UK GDPR", "instrument_not_found"),
        ("art. 1 del Código Civil de Cataluña", "instrument_not_found"),
        ("art. 5 del Código Penal de 1973", "instrument_not_found"),
        ("art. 5 del Reglamento de la Ley General Tributaria", "instrument_not_found"),
        ("art. 42 de la Ley 58/2003, de 1 de enero", "instrument_not_found"),
        ("art. 999 ET", "provision_not_found"),
        ("art. 42.1.3 CdC", "provision_not_found"),
        ("¿Qué dice el artículo 5 de mi contrato?", "no_citation"),
        ("accidente con una moto de 125 cc", "no_citation"),
        ("What does the CDC advise about a Possession Order?", "no_citation"),
    ],
)
def test_binds_nothing(router, query, status):
    route = router.route(query)
    assert (route.status, route.citations, route.filter.include) == (status, (), ())


def test_json_has_the_public_shape(router):
    route = msgspec.json.decode(msgspec.json.encode(router.route("art. 42.1 b) CdC")))
    (citation,) = route["citations"]
    assert (route["status"], route["refused"], route["candidates"]) == ("bound", [], [])
    assert (citation["path"], citation["span"]) == (["1", "b"], [0, 16])
    assert citation["label"] == "art. 42.1 b) Código de Comercio"
    assert citation["text"].startswith("b)") and "\n" not in citation["text"]
    assert set(citation["version"]) == {"from", "to", "date_kind", "current_to"}


def test_a_missing_part_is_refused_with_those_that_exist(router):
    route = router.route("¿Qué establece el apartado 8 del Artículo 42 del Código de Comercio?")
    assert route.status == "provision_not_found"
    assert "apartados 1 a 6" in route.message


def test_a_bare_number_gets_a_question_in_its_language(router):
    route = router.route("¿Qué establece el Artículo 42?")
    assert (route.status, route.language, route.refused[0].names_instrument) == ("ambiguous", "es", False)
    assert route.message.startswith("¿")
    assert CDC in [candidate.instrument for candidate in route.candidates]
    assert all(candidate.label in route.message for candidate in route.candidates)


@pytest.mark.parametrize(
    ("query", "as_of"),
    [
        ("art. 42 CdC, as of 2005-06-01", None),
        ("art. 42 CdC", "2005-06-01"),
        ("¿Qué decía el art. 42 CdC en 2005?", None),
    ],
)
def test_a_past_date_gives_that_wording(router, query, as_of):
    assert "unidad de decisión" in router.route(query, as_of).citations[0].text
    assert "unidad de decisión" not in router.route("art. 42 CdC").citations[0].text


def test_a_date_of_the_facts_is_not_the_date_of_the_law(router):
    route = router.route("Me despidieron el 3 de marzo de 2012, ¿aplica el art. 56 ET?")
    assert (route.as_of, bound(route)) == (date.today(), [(ET, "56")])


def test_a_name_follows_the_instrument_that_bore_it_on_the_date(router):
    assert bound(router.route("art. 56 ET", as_of=date(2010, 6, 1))) == [("BOE-A-1995-7730", "56")]


def test_repeal_follows_the_publishers_note(router):
    route = router.route("art. 42 de la Ley 30/1992")
    assert route.status == "not_in_force"
    assert "desde el 2 de octubre de 2016" in route.message
    assert "desde el 7 de diciembre de 2018" in router.route("art. 6 de la Ley Orgánica 15/1999").message


def test_a_repealed_law_binds_in_its_time_and_never_with_a_later_wording(router):
    (citation,) = router.route("art. 42 de la Ley 30/1992", as_of="2010-06-01").citations
    assert (citation.instrument, citation.article) == ("BOE-A-1992-26318", "42")
    assert citation.text is None or citation.version.start <= date(2010, 6, 1)


def test_a_codes_first_article_is_not_its_enacting_decrees(router):
    assert "comerciantes" in router.route("art. 1 del Código de Comercio").citations[0].text


def test_an_excluded_act_stays_out_of_the_filter(router):
    route = router.route("s. 13 of the Equality Act 2010, not s. 13 of the Human Rights Act 1998")
    assert route.filter.include == (Scope(EQA, ("13",)),)
    assert route.filter.exclude == (Scope(HRA, ("13",)),)


@pytest.mark.parametrize(
    "second",
    [
        "What does section 30 say?",
        "Section 30 of the other Act is unclear.",
        "section 30 of the Act on housing too",
    ],
)
def test_nearness_joins_nothing(router, second):
    route = router.route(f"I have read the Equality Act 2010. {second}")
    assert (route.status, bound(route)) == ("ambiguous", [(EQA, None)])


def test_the_setting_settles_a_shared_abbreviation(real_law):
    assert bound(Router(real_law, jurisdiction="fr").route("art. 1 CC")) == [(CIVIL, "1")]


def test_a_typing_slip_is_only_suggested(router):
    route = router.route("section 13 of the Equalty Act 2010")
    assert (route.status, route.citations, route.candidates[0].instrument) == (
        "instrument_not_found",
        (),
        EQA,
    )
    assert bound(router.route("yes", context=[route.question, route.message])) == [(EQA, "13")]


@pytest.mark.parametrize(
    ("earlier", "query", "expected"),
    [
        ("¿Qué establece el Artículo 42?", "del Código de Comercio", [(CDC, "42")]),
        ("¿Qué establece el Artículo 42?", "el de comercio", [(CDC, "42")]),
        ("¿Qué establece el Artículo 42?", "ET", [(ET, "42")]),
        ("¿Qué establece el Artículo 42?", "¿Cuándo prescribe una deuda en el Código Civil?", [(CC, None)]),
        ("art. 1 CC", "the Italian one", [(CIVILE, "1")]),
        ("art. 42 CdC", "¿y el 43?", [(CDC, "43")]),
        ("art. 42 CdC", "¿y el apartado 2?", [(CDC, "42", "2")]),
        ("art. 42 CdC", "¿y en la LGT?", [(LGT, "42")]),
        ("art. 2043 c.c.", "e il 2059?", [(CIVILE, "2059")]),
        ("s. 13 EqA", "Tell me about the HRA. What does section 3 say?", [(HRA, None)]),
        ("art. 42 CdC y art. 42 LGT", "¿y el 43?", []),
    ],
)
def test_later_turns(router, earlier, query, expected):
    assert bound(router.route(query, context=earlier)) == expected
