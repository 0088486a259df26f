import pytest

from legalrag_engine._native import Gazetteer, GazetteerBuilder, Lexer
from legalrag_engine.routing import Mention, language_of, mentions
from legalrag_engine.routing.forms import FOLDER, Forms, forms

EMPTY = Gazetteer(GazetteerBuilder().bytes())
EXAMPLES = [
    pytest.param(form.kind, written, expected, id=written)
    for jurisdiction in forms().jurisdictions.values()
    for form in jurisdiction.forms
    for written, expected in form.examples.items()
]


@pytest.mark.parametrize(("kind", "written", "expected"), EXAMPLES)
def test_each_form_reads_its_examples(kind, written, expected):
    if kind.endswith("date"):
        (found,) = forms().lexer.scan(f"art. 1 {written}", EMPTY, False).dates
        assert ("-".join(map(str, found.date)), found.weak) == (expected, kind == "weak_date")
    else:
        (source,) = forms().lexer.scan(written, EMPTY, False).sources
        assert (source.start, source.end, source.decision) == (0, len(written), kind == "decision")
        assert expected in source.key.split("|")


def test_every_language_has_every_message():
    spoken = [set(language.messages) for language in forms().languages.values() if not language.speaks]
    assert all(names == spoken[0] for names in spoken)


def test_a_new_jurisdiction_is_one_file(tmp_path):
    (tmp_path / "uk.toml").write_bytes((FOLDER / "uk.toml").read_bytes())
    (tmp_path / "nl.toml").write_text(
        """
        languages = ["nl"]
        forms = [{ pattern = "stb <year> [,] <number>", key = "nl stb {year}/{number}", examples = {} }]
        language.nl = { speaks = "en", words = { article = "artikel", part = "lid", of = "van" } }
        """
    )
    scan = Forms(tmp_path).lexer.scan("artikel 7 lid 2 van Stb. 2018, 144", EMPTY, False)
    (provision,) = scan.groups[0].provisions
    assert (scan.sources[scan.groups[0].owner].key, provision.number, provision.path) == (
        "nl stb 2018/144",
        "7",
        ("2",),
    )


@pytest.mark.parametrize(
    "pattern", ["ley [n", "ley n]", "ley <number", "ley <x:colour>", "<word> 5", "[ley]"]
)
def test_a_malformed_form_is_rejected(pattern):
    with pytest.raises(ValueError, match="citation form"):
        Lexer().add_form("instrument", pattern, "")


def test_mentions_need_no_corpus():
    assert mentions("Según el art. 42.1 b) CdC y la STS 123/2019, rigen los arts. 5 a 7.") == [
        Mention((9, 21), "42", ("1", "b"), "CdC"),
        Mention((31, 43), instrument="STS 123/2019", is_decision=True),
        Mention((55, 66), "5", through="7"),
    ]


@pytest.mark.parametrize(
    "prose",
    [
        "La multa va da 103 a 1.032 euro.",
        "The client's 3 claims. Let us see the Dress Code.",
        "a work schedule",
        "",
        "el 3 de marzo",
    ],
)
def test_plain_prose_has_no_mentions(prose):
    assert mentions(prose) == []


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("El plazo es de tres meses.", "es"),
        ("The period is three months.", "en"),
        ("Il termine è di tre mesi.", "it"),
        ("Le délai est de trois mois.", "fr"),
        ("art. 1 CC", None),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language
