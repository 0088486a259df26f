import json

import pytest

from legalrag_engine import documents
from legalrag_engine.cli import main
from legalrag_engine.errors import InputError
from tests.office_files import docx, lines, paragraph, pdf


def test_lists_are_numbered_as_a_browser_does(read):
    page = """<ol start=4><li><p>Rent</p><ol type=a><li>due<li value=9>late</ol>
    <li>Pets<ol style="list-style-type: lower-roman" reversed><li>cats<li>dogs</ol></ol>
    <ol style="list-style: none"><li>(a) own marker</ol><ul><li>point</ul>"""
    expected = ["4. Rent", "a. due", "i. late", "5. Pets", "ii. cats", "i. dogs", "(a) own marker", "- point"]
    assert read(".html", page) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<title>Tab</title><section>One.</section><p>Two.", ["One.", "Two."]),
        ("<html><body><p>One.</p></body></html><html><body><p>Two.", ["One.", "Two."]),
        ("<ol><li>a</li><div><li>b</li></div><li>c</ol>", ["1. a", "2. b", "3. c"]),
        ("<p>He <select><option>may<option selected>may not</select> sublet.", ["He may not sublet."]),
        ("<style>.c1{vertical-align:super}</style><p>500<span class=c1>1</span>", ["500^1"]),
        (
            "<p>20<span style='vertical-align: super'>2</span> or 1<sup>1</sup>/<sub>2</sub>",
            ["20^2 or 1 1/2"],
        ),
        ("<div style='white-space: pre-wrap'>Rent 500\n30 days</div>", ["Rent 500", "30 days"]),
    ],
)
def test_nothing_is_lost_or_joined(read, page, expected):
    assert read(".html", page) == expected


def test_merged_cells_line_up(read):
    page = """<table><tr><th colspan=3>Rents<tr><td rowspan=2>Flat<td>2025<td><p>900</p><p>net</p>
    <tr><td colspan=2>free<tr><td>Shed<td><td>10</table>"""
    assert read(".htm", page) == ["Rents", "Flat | 2025 | 900 net", "Flat | free | free", "Shed | | 10"]


def test_only_what_a_reader_would_take_for_the_text_is_kept(read, notices):
    page = """<title>Tab</title><script>let x</script><p>Pay <del>30</del><ins>60</ins><sup>1</sup> on the
    1<sup>st</sup><span style="display: none"> or never</span>. <input type=checkbox checked>Yes<img src=a>
    <pre>one\ntwo</pre>"""
    assert read(".html", page) == ["Pay 60^1 on the 1st. ☒ Yes", "one", "two"]
    assert [notice.split()[0] for notice in notices] == ["pictures", "deleted", "hidden"]


@pytest.mark.parametrize(
    "content",
    [
        "<p>Año: 5 €".encode(),
        "<meta charset=windows-1252><p>Año: 5 €".encode("cp1252"),
        "<p>Año: 5 €".encode("utf-16"),
    ],
)
def test_a_page_is_decoded_as_a_browser_does(read, content):
    assert read(".html", content) == ["Año: 5 €"]


def test_text_reads_the_same_however_it_was_saved(read):
    assert read(".txt", "\ufeffAn\u0303o\xa0ﬁs\xadcal\r\nDos\rTres") == ["Año fiscal", "Dos", "Tres"]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".html", "<meta charset=utf-8><p>Año".encode("cp1252"), "save it as UTF-8"),
        (".html", "<div>" * 3000 + "Deep.", "cannot be read to its end"),
        (".html", "<table>" + f"<tr><td>a<td colspan=1000>{'x' * 999}" * 11, "10,000,000 characters"),
        (".html", "<script>draw()</script>", "holds no text"),
        (".txt", "Año".encode("utf-16"), "save it as UTF-8"),
        (".rtf", r"{\rtf1 Text}", "save it as DOCX"),
        (".txt", "x" * 20_001, "larger than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, monkeypatch, suffix, content, cause):
    monkeypatch.setattr(documents, "MAX_BYTES", 20_000)
    with pytest.raises(InputError, match=cause):
        read(suffix, content)


RENT = "The rent is 900 euros a month."


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.PDF", pdf(lines(RENT))), ("a.docx", docx(paragraph(RENT))), ("a.html", f"<p>{RENT}".encode())],
    ids=["pdf", "docx", "html"],
)
def test_check_takes_each_kind(tmp_path, capfd, name, content):
    (tmp_path / name).write_bytes(content)
    text = f"{RENT} {RENT.replace('900', '700')}"
    assert main(["check", text, "--source", str(tmp_path / name), "--judge", "rules", "--json"]) == 0
    assert [json.loads(line)["reason"] for line in capfd.readouterr().out.splitlines()] == [
        None,
        "wrong_figure",
    ]
