import pytest

from legalrag_engine.law.numbering import canonical_article, canonical_label, canonical_number, sort_key
from legalrag_engine.law.readers.headings import parse_heading
from legalrag_engine.law.readers.outline import outline


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        ("25 ter", ["25-ter", "25ter", "25\xa0TER"]),
        ("25 novies", ["25-nonies", "25 novies"]),
        ("31 quater", ["31 quáter", "treinta y uno quater"]),
        ("163 duovicies", ["163 vicies bis", "163 duovicies"]),
        ("588 bis a", ["588 bis a)", "588 BIS A"]),
        ("416 bis 1", ["416-bis.1"]),
        ("L233-3", ["L. 233-3", "l 233‑3", "L233-3"]),
        ("124A", ["124a", "124 A"]),
        ("1", ["1º", "1.º", "1er", "premier", "primero", "I", "01"]),
        ("1902", ["1.902", "mil novecientos dos"]),
        ("13", ["thirteen", "decimotercera", "décimo tercero", "tredici"]),
        ("97", ["quatre-vingt-dix-sept", "ninety-seven"]),
        ("123", ["one hundred and twenty-three", "centoventitre"]),
        (None, ["", "de", "4 del código"]),
    ],
)
def test_spellings_of_one_number_agree(number, spellings):
    assert {canonical_number(spelling) for spelling in spellings} == {number}


def test_labels_and_typed_keys():
    labels = ["b)", "1.º", "(1za)", "2-bis.", "II", "ñ)"]
    assert [canonical_label(label) for label in labels] == ["b", "1", "1ZA", "2 bis", "ii", "ñ"]
    assert canonical_article("Disposición Final Segunda") == "disposición final 2"
    assert canonical_article("Schedule II") == "schedule 2"


def test_order():
    ordered = ["9", "10", "10 bis", "10 ter", "10 quater", "11"]
    assert sorted(set(ordered), key=sort_key) == ordered


@pytest.mark.parametrize(
    ("line", "keys", "title"),
    [
        ("Artículo doscientos ochenta", ("280",), ""),
        ("Artículo 616 ter. De la prueba", ("616 ter",), "De la prueba"),
        ("Artículo 7 El objeto", ("7",), "El objeto"),
        ("Artículos treinta y nueve a cuarenta y uno.", ("39", "40", "41"), ""),
        ("Arts. 36 y 37.", ("36", "37"), ""),
        ("Article R*123-4", ("R123-4",), ""),
        ("Disposición derogatoria.", ("disposición derogatoria única",), ""),
    ],
)
def test_headings(line, keys, title):
    assert parse_heading(line)[1:] == (keys, title)


@pytest.mark.parametrize(
    ("markers", "paths"),
    [
        ("1. h) i) j) 2.", "1 1.h 1.i 1.j 2"),
        ("(1) (a) (i) (ii) (b)", "1 1.a 1.a.i 1.a.ii 1.b"),
        ("Uno. 1.º 2.º Dos.", "1 1.1 1.2 2"),
        ("1. 1-bis. a) a-bis) 2.", "1 1_bis 1_bis.a 1_bis.a_bis 2"),
        ("1. 1.1 1.2 2.", "1 1.1 1.2 2"),
        ("1° 2° 3)", "1 2 3"),
    ],
)
def test_outline(markers, paths):
    _, parts = outline([f"{marker} Texto." for marker in markers.split()])
    assert " ".join(".".join(part.path).replace(" ", "_") for part in parts) == paths
