import unicodedata

import pytest

from legalrag_engine._native import SentenceScanner, split_sentences

# "¦" marks each end but the last.
CASES = [
    "Según el art. 42.1 b) del C. de C. existe un grupo.¦ Véase el núm. 3 del anexo.",
    "Lo dice el art. 42 del C. de C.¦ El grupo consolida.",
    "Si applica il D.Lgs. n. 231/2001 e l'art. 2359 c.c. alle società.",
    "Lo prevede l'art. 2359 c.c.¦ La norma è chiara.",
    "Lo prevede l'art. 416 c.p.¦ Risponde chi partecipa.",
    "See s. 124(1ZA) and R. v. Smith, and Jones et al. [2004] EWCA Civ. 12.¦ They agree.",
    "See R. v. The Crown Estate, e.g. The Times.",
    "L'art. L. 233-3 du C. com. s'applique.¦ L'amende est de 1.000,50 €.¦ Elle est due.",
    "Is it late?¦ Yes!¦ It is.",
    "El plazo vence.¦ ¿Cuándo?¦ ¡Hoy!",
    "Est-ce tard ?¦ Il dit : « C'est fini. »¦ Puis il part.",
    "It says “the claim is late.”¦ That ends it.",
    "He asked “is it late?” and left.",
    "The answer is no.¦ Case No. 12 says so.",
    "It covers “any worker [...] Who is employed”.¦ Nothing else.",
    "The limit is three months.[1]¦ It can be extended.",
    "(This is settled.)¦ So is that.",
    "El Sr. García y Dña. Pérez firmaron con Acme, S.A. en Madrid.¦ Nadie más.",
    "Artículo 31 bis. Las personas jurídicas responden.",
    "1. The first item.¦\n2. The second item¦\n3. The third",
    "1.\nThe marker stays with its item.",
    "The rules are:¦ 1. The claim is in time.¦ 2. The fee is paid.",
    "It requires:¦\n- a claim¦\n- a fee, and¦\n  - a form¦\n\nThat is all.",
    "Son estos:¦\na) el primero;¦\nb) el segundo, y¦\n(iv) el último.",
    "Il y a contrôle :¦\n1° Par le capital ;¦\n2° Par un accord.¦\nIl est présumé.",
    "Il faut :¦\n- un acte ;¦\n- une signature.",
    "See 16 Wall. 36 and Bell Atl. Corp. v. Twombly, under the Act.¦ Courts follow it.",
    "## 1. Time limits¦\nthree months apply.",
    "**1. Plazo:** tres meses.¦\n**2. Forma:** escrita.",
    "**The claim is late.**¦ It fails.",
    "**Summary**¦\nThe claim is late.",
    "| Act | Limit |¦\n|---|---|¦\n| Equality Act | Three months. No more. |¦\nDone.",
    "> The claim is late.¦\n> It fails.",
    "Los extranjeros gozan de los derechos que reconoce el\nCódigo, salvo lo\ndispuesto en el art.\n27.",
    "See https://example.org/a.b?c=1 or write to a.b@example.org.¦ Both work.",
]

SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "nbsp": lambda text: text.replace(" ", "\xa0"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "bom": lambda text: "\ufeff" + text,
}


def sentences(text, **options):
    return [text[start:end] for start, end in split_sentences(text, **options)]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("case", CASES)
def test_boundaries(case, saved_as):
    case = SAVED_AS[saved_as](case)
    assert sentences(case.replace("¦", "")) == [part.strip().lstrip("\ufeff") for part in case.split("¦")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one two three four; five, six seven eight", ["one two three four;", "five, six seven eight"]),
        ("one two three four five six seven", ["one two three four five six", "seven"]),
        ("é" * 20, ["é" * 15, "é" * 5]),
    ],
)
def test_the_cap_cuts_at_a_clause_then_a_space_then_a_character(text, expected):
    assert sentences(text, max_bytes=30) == expected


@pytest.mark.parametrize(
    ("sentence", "ahead"),
    [
        ("It is late.", " T"),
        ("It is late.", "\n"),
        ("Is it “late?”", " Y"),
        ("It requires:", "\n"),
        ("| a | b |", "\n"),
        ("# Limits", "\n"),
        ("- a claim", "\n- "),
        ("Vedi l'art. 2359 c.c.", " L"),
        ("Véase el C. de C.", " El "),
    ],
)
def test_an_end_is_confirmed_by_the_first_byte_that_settles_it(sentence, ahead):
    scanner = SentenceScanner()
    data = (sentence + ahead).encode()
    assert scanner.feed(data[:-1]) == []
    assert scanner.feed(data[-1:]) == [len(sentence.encode())]


def test_blank_text_has_no_sentence():
    assert split_sentences(" \n\t\xa0") == split_sentences("") == []


def test_a_lone_surrogate_counts_as_one_character():
    assert sentences("One \ud800 here. Two.") == ["One \ud800 here.", "Two."]


def test_misuse_is_an_error():
    with pytest.raises(ValueError, match="max_bytes"):
        SentenceScanner(max_bytes=0)
    scanner = SentenceScanner()
    assert scanner.finish() == scanner.finish() == []
    with pytest.raises(RuntimeError, match="after finish"):
        scanner.feed(b"more")
