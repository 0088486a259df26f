import unicodedata

import pytest

from legalrag_engine.law import readers
from legalrag_engine.law.model import Skipped

SAMPLES = (
    "legalize.md plain.txt provisions.jsonl boe.xml clml.xml akn.xml normattiva.txt formex.xml eurlex.html"
)


def wording(version, *path):
    part = version.part(path)
    return version.text[part.start : part.end]


def test_markdown(samples, corpus_of):
    corpus, law = corpus_of(samples / "legalize.md"), "BOE-A-2001-99999"
    assert corpus.articles(law) == [
        *("preamble", "enacting 1", "closing", "1", "2 bis", "3", "4", "5"),
        *("disposición final 1", "annex 2"),
    ]
    first = corpus.find(law, "1").version
    assert (first.heading, first.division) == ("Obligaciones", ("TÍTULO I. Del farero",))
    assert wording(first, "1", "b") == "b) Cuando haya niebla."
    assert wording(first, "1").endswith("en verano.")
    amending = corpus.find(law, "2 bis").version
    assert amending.text.endswith("Serán pequeñas.»") and amending.parts == ()
    assert [corpus.find(law, number).outcome for number in ("4", "8")] == ["repealed", "no_such_provision"]


@pytest.mark.parametrize(
    ("note", "repealed", "since"),
    [
        ("Norma derogada, con efectos de 2 de octubre de 2016, por otra.", True, "2016-10-02"),
        ("Norma derogada por la Ley 1/2016, de 5 de mayo de 2016.", True, None),
        ("Norma derogada, con efectos de 2 de julio de 2016, en lo relativo a boyas, por otra.", False, None),
        ("Esta Orden se deja sin efecto, desde el 3 de mayo de 2019, por otra.", True, "2019-05-03"),
    ],
)
def test_the_note_under_a_title_beats_the_header(samples, note, repealed, since):
    text = (samples / "legalize.md").read_text().replace("Los faros imag", f"{note} Ref. BOE-A-2016-1\n\nLos")
    record = readers.read("law.md", text.encode())[0].instrument
    assert (record.repealed, record.in_force_to) == (repealed, since)
    assert record.notice.startswith(note)


def test_plain_text(samples, corpus_of):
    corpus = corpus_of(samples / "plain.txt")
    assert corpus.instrument("plain").titles == {"en": "Lighthouse Keepers Act"}
    assert wording(corpus.find("plain", "1").version, "1").endswith("required by Section 2.")
    second = corpus.find("plain", "2").version
    assert (second.heading, second.text) == ("Records", "A record is kept for 30 days.")
    assert corpus.find("plain", "2A").version.heading == "Animals"
    assert corpus.find("plain", "2A", "2005-01-01").outcome == "not_held"


def test_a_table_of_contents_holds_no_articles(tmp_path, corpus_of):
    contents = "Ley de Faros\nArtículo 1. Objeto\nArtículo 2. Luz\nPreámbulo breve.\n"
    body = "ARTÍCULO 1.- Objeto\nRegula los faros.\nARTÍCULO 2.- Luz\nSerá blanca.\n"
    (tmp_path / "faros.txt").write_text(contents + body)
    corpus = corpus_of(tmp_path / "faros.txt")
    assert corpus.articles("faros") == ["preamble", "1", "2"]
    assert corpus.find("faros", "1").version.text == "Regula los faros."


def test_a_quoted_heading_opens_no_provision(samples):
    text = (
        (samples / "legalize.md").read_text().replace("Los faros imag", "##### «Primero.\n\nLos faros imag")
    )
    assert "«Primero." in readers.read("law.md", text.encode())[0].provisions[0].text


def test_an_excerpt_denies_no_article(tmp_path, corpus_of):
    (tmp_path / "excerpt.txt").write_text("Ley de Faros\nArtículo 42. El faro es blanco.\n")
    corpus = corpus_of(tmp_path / "excerpt.txt")
    assert corpus.find("excerpt", "42").version.text == "El faro es blanco."
    assert corpus.find("excerpt", "41").outcome == "not_held"


def test_json_lines(samples, corpus_of):
    corpus = corpus_of(samples / "provisions.jsonl")
    assert "seis" in corpus.find("faros", "31 bis", "2009-12-31").version.text
    assert "tres" in corpus.find("faros", "31 bis", "2010-01-01").version.text
    assert corpus.find("faros", "31 bis").version.repealed_by == "boyas"
    assert corpus.find("faros", "31 bis").outcome == "repealed"
    listed = corpus.find("ukpga/2001/99", "schedule 2 paragraph 3").version
    assert listed.text is None and listed.part(("1",))
    assert corpus.find("ukpga/2001/99", "7").outcome == "no_such_provision"
    assert corpus.find("urn:nir:stato:decreto.legge:2001-02-03;4", "1").outcome == "not_held"


def test_boe_xml_dates_by_entry_into_force(samples, corpus_of):
    corpus, law = corpus_of(samples / "boe.xml"), "BOE-A-2002-99999"
    assert corpus.find(law, "1", "2012-06-30").version.text == "Las boyas serán rojas."
    today = corpus.find(law, "1").version
    assert (today.text, today.in_force_from, today.date_kind) == (
        "Las boyas serán verdes.",
        "2012-07-01",
        "in_force",
    )
    outcomes = [corpus.find(law, "2", f"{year}-01-01").outcome for year in (2005, 2013, 2016)]
    assert outcomes == ["not_yet_in_force", "in_force", "repealed"]
    assert corpus.find(law, "2").version.repealed_by == "BOE-A-2015-99999"


def test_clml(samples, corpus_of):
    corpus, act = corpus_of(samples / "clml.xml"), "ukpga/2001/99"
    assert corpus.articles(act) == ["1", "2", "3", "schedule 2", "schedule 2 paragraph 3"]
    first = corpus.find(act, "1").version
    assert [part.path for part in first.parts] == [("1ZA",), ("1ZA", "a"), ("2",)]
    assert wording(first, "1ZA", "a") == "(a) light the great lamp,"
    assert wording(first, "1ZA").endswith("unless it is day.")
    assert [corpus.find(act, number).outcome for number in "23"] == ["not_yet_in_force", "repealed"]
    assert [corpus.find(act, "1", day).outcome for day in ("1999-01-01", "2010-01-01")] == [
        "not_yet_in_force",
        "not_held",
    ]


def test_part_of_a_section_is_not_served_as_the_section(samples):
    text = (samples / "clml.xml").read_text().replace("2001/99</dc:id", "2001/99/section/1/2</dc:id")
    skipped, edition = readers.read("part.xml", text.encode())
    assert "only part of a provision" in skipped.reason and not edition.provisions


def test_a_contents_page_lists_sections(samples):
    head = (samples / "clml.xml").read_text().partition("<Primary>")[0]
    contents = '<Contents><ContentsItem ContentRef="section-4A"/></Contents></Legislation>'
    (edition,) = readers.read("contents.xml", (head + contents).encode())
    assert (edition.instrument.coverage, edition.provisions[0].article) == ("listed", "4A")


def test_akoma_ntoso(samples, corpus_of):
    corpus, law = corpus_of(samples / "akn.xml"), "urn:nir:stato:legge:2003-04-05;999"
    first = corpus.find(law, "1 novies").version
    assert (first.heading, wording(first, "1")) == (
        "Guardiano",
        "Il guardiano è tenuto ad accendere la lampada.",
    )
    assert wording(first, "2") == "Il guardiano tiene un registro."
    assert "mattino" in first.notes and "mattino" not in first.text
    assert corpus.find(law, "2").version.repealed_by == "urn:nir:stato:decreto.legislativo:2010-03-03;998"


def test_normattiva_text(samples, corpus_of):
    corpus, code = corpus_of(samples / "normattiva.txt"), "urn:nir:stato:regio.decreto:1940-03-01;9999"
    assert corpus.articles(code) == ["enacting 1", "closing", "preleggi 1", "1", "2"]
    first = corpus.find(code, "1").version
    assert first.heading == "Doveri del guardiano" and "dal suo regolamento:" in first.text
    assert [part.path for part in first.parts] == [("1",), ("1", "1"), ("1", "2"), ("2",)]


def test_eu_formats_and_languages(samples, corpus_of):
    corpus = corpus_of(samples / "formex.xml")
    assert corpus.find("32003R9999", "1").version.text == "1. Le gardien allume:\na) la «lampe» à huile."
    assert corpus.find("32003R9999", "recital 1").version.text == "Les phares brillent."
    corpus = corpus_of(samples / "eurlex.html")
    # The French copy predates the consolidation, so it is not today's law.
    today = corpus.find("32003R9999", "1", language="fr").version
    assert wording(today, "1", "a") == "(a) the electric lamp of the café."
    assert corpus.find("32003R9999", "1", "2003-03-04", "fr").version.language == "fr"


@pytest.mark.parametrize("name", SAMPLES.split())
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("Art. ", "Art.\xa0").replace("Section ", "Section\xa0"),
    ],
    ids=["bom", "crlf", "cr", "decomposed", "nbsp"],
)
def test_a_file_reads_the_same_however_it_was_saved(samples, name, resave):
    text = (samples / name).read_text()
    assert readers.read(name, resave(text).encode()) == readers.read(name, text.encode())


@pytest.mark.parametrize("name", SAMPLES.split())
def test_a_file_cut_short_never_crashes(samples, name):
    content = (samples / name).read_bytes()
    for length in range(0, len(content), 7):
        assert readers.read(name, content[:length])


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", "Artículo 1".encode("latin-1"), "not UTF-8"),
        ("a.txt", b"Dear diary", "no headings"),
        ("a.xml", b"<ACT><TITLE>", "not well-formed"),
        ("a.xml", b"<recipe/>", "<recipe>"),
        ("a.html", b"<p>Hello", "EUR-Lex"),
        ("a.pdf", b"%PDF", "expected .xml"),
        ("a.md", b" \n", "empty"),
        ("a.jsonl", b'\n{"instrument": "x", "article": "1"}', "line 2: Object missing required field `text`"),
        (
            "a.jsonl",
            b'{"instrument": "x", "article": 1, "text": "a", "in_force_from": "01/02/2020"}',
            "in_force_from",
        ),
        ("a.jsonl", b'{"id": "x", "in_force_to": "soon"}', "in_force_to"),
    ],
)
def test_reasons_for_skipping(name, content, reason):
    (skipped,) = readers.read(name, content)
    assert reason in skipped.reason


def test_external_entities_are_not_read(samples, tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    declaration = f'<!DOCTYPE ACT [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]><ACT>'
    text = (samples / "formex.xml").read_text().replace("<ACT>", declaration).replace("Objet", "&x;")
    (result,) = readers.read("a.xml", text.encode())
    assert isinstance(result, Skipped) and "private words" not in result.reason
