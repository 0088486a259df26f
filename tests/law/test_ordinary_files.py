"""Statutes and rows as people save them read like clean ones, or get a message that names the cause."""

import gzip
import io
import json
import tarfile
import unicodedata
import zipfile
from datetime import date, datetime

import pytest

from legalrag_engine.cli.batch import read_rows
from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.law import readers, sources, zstd
from legalrag_engine.law.build import build_corpus
from legalrag_engine.law.model import Skipped

SAVED = {
    "marked": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "blank lines after": lambda text: text + "\n \n\n",
}


def read(name, text):
    return readers.read(name, text.encode())


@pytest.mark.parametrize("saved", SAVED)
def test_every_format_reads_the_same_however_it_was_saved(samples, saved):
    for path in samples.iterdir():
        assert read(path.name, SAVED[saved](path.read_text())) == read(path.name, path.read_text()), path.name


@pytest.mark.parametrize(
    "written",
    [
        *(
            "2019-06-25",
            " 2019-6-25\xa0",
            "2019/06/25",
            "20190625",
            "2019‑06‑25",
            "2019-06-25T23:30:00+02:00",
        ),
        *(
            "25/06/2019",
            "6/25/2019 12:00 AM",
            "25.06.2019",
            "25-Jun-2019",
            "25th of June, 2019",
            "June 25, 2019",
        ),
        *(
            "25 de junio de 2019",
            "25 giugno 2019",
            "25 JUIN 2019",
            date(2019, 6, 25),
            datetime(2019, 6, 25, 9),
        ),
    ],
)
def test_a_day_in_any_spelling(written):
    assert given_day(written, "as_of") == date(2019, 6, 25)


@pytest.mark.parametrize(
    ("written", "cause"),
    [("01/02/2020", "write 2020-01-02 or 2020-02-01"), ("1 jui 2020", "two days")]
    + [
        (written, "must be a date") for written in ("2019-02-30", "25/06/19", "2019", "2019-W05", "43641", "")
    ],
)
def test_a_day_is_never_guessed(written, cause):
    with pytest.raises(InputError, match=cause):
        given_day(written, "as_of")


def test_front_matter_as_people_type_it():
    clean = "---\naliases: HA; the Act\njurisdiction: uk\nin_force_to: 2020-02-01\n---\nSection 1\nMoor."
    typed = "---\nAliases: [HA, the Act]\nJurisdiction:\xa0UK\nIn force to: 1 Feb 2020\n"
    typed += "url: ~\n---\nSection 1\nMoor."
    assert read("act.txt", typed) == read("act.txt", clean)
    assert read("act.txt", clean)[0].instrument.in_force_to == "2020-02-01"


def test_an_article_may_begin_in_lower_case():
    (edition,) = read("act.txt", "Act\nArticle 1\nFirst.\nArticle 2\nde minimis aid is free.")
    assert [(p.article, p.text) for p in edition.provisions][1:] == [
        ("1", "First."),
        ("2", "de minimis aid is free."),
    ]


def test_rows_as_an_export_writes_them():
    clean = {
        "instrument": "act",
        "article": "1",
        "text": "Moor.",
        "in_force_to": "2020-02-01",
        "aliases": ["A"],
    }
    typed = {"Instrument": "act", "ARTICLE": 1, "text": "Moor.", "inForceTo": "2020/02/01", "aliases": "A"}
    typed |= {"in_force_from": "", "heading": None}
    assert read("act.jsonl", json.dumps(typed)) == read("act.jsonl", json.dumps(clean))


def test_rows_of_one_instrument_stay_one_history(write_rows, corpus_of):
    old = {"instrument": "act", "article": 1, "text": "Old.", "in_force_from": "2000-01-01", "language": "en"}
    new = {"instrument": "act", "article": 1, "text": "New.", "in_force_from": "2010-01-01"}
    assert corpus_of(write_rows("a.jsonl", old, new)).find("act", "1", language="en").version.text == "New."
    (skipped,) = readers.read("a.jsonl", write_rows("a.jsonl", old, new | {"instrument": "ACT"}).read_bytes())
    assert "line 2: 'ACT' is spelt 'act'" in skipped.reason


def test_labelled_rows(write_rows):
    path = write_rows(
        "rows.jsonl", {"Sentence": "A.", "source": "B.", "question": None, "Label": " Supported"}
    )
    assert list(read_rows(str(path), LabelledRow)) == [
        LabelledRow(sentence="A.", source="B.", label="supported")
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "---\na: " + "[" * 99 + "\n---\nArticle 1\nA.", "nested more than"),
        ("a.txt", "---\nin_force_to: 01/02/2020\n---\nArticle 1\nA.", "two days"),
        ("a.txt", "Article 1\nA.".encode("utf-16-le").decode(), "not UTF-8"),
        ("a.jsonl", '{"id": ' + "[" * 100_000, "line 1"),
        ("a.jsonl", '{"id": "a", "provisions": [" /a"]}', "not such as s1/2/a"),
        ("a.jsonl", json.dumps({"instrument": "a", "article": "9" * 5000, "text": "A."}), "longer than"),
        ("a.xml", "<ACT>" * 300 + "</ACT>" * 300, "depth"),
        ("a.html", '<p class="ti-art">Article 1</p>' + "<div>" * 3000, "cannot be read to its end"),
    ],
    ids=lambda value: value[:20],
)
def test_the_cause_is_named(name, text, cause):
    (skipped,) = read(name, text)
    assert cause in skipped.reason


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE r [<!ENTITY x SYSTEM "{folder}/private.txt">]>',
        '<!DOCTYPE r SYSTEM "{folder}/private.dtd">',
        '<!DOCTYPE r [<!ENTITY % p SYSTEM "{folder}/private.dtd"> %p;]>',
    ],
    ids=["entity", "DTD", "parameter entity"],
)
@pytest.mark.parametrize("sample", ["akn.xml", "boe.xml", "clml.xml", "formex.xml", "eurlex.html"])
def test_no_other_file_is_opened(samples, tmp_path, sample, doctype):
    (tmp_path / "private.txt").write_text("private words")
    (tmp_path / "private.dtd").write_text('<!ENTITY x "private words">')
    body = (samples / sample).read_text().rpartition("?>")[2].replace(".</", "&x;</")
    assert "&x;" in body
    assert "private words" not in repr(read(sample, doctype.format(folder=tmp_path.as_uri()) + body))


def test_entities_cannot_swell():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    (skipped,) = read("a.xml", f'<!DOCTYPE ACT [<!ENTITY e0 "word">{entities}]><ACT>&e9;</ACT>')
    assert "amplification" in skipped.reason


def tarred(**members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_BZIP2) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def opened(folder, name, content):
    (folder / name).write_bytes(content)
    return [s.reason if isinstance(s, Skipped) else s.content for s in sources.open_sources(folder / name)]


def test_every_frame_of_a_zstandard_file_is_read(tmp_path):
    assert opened(tmp_path, "a.txt.zst", zstd.compress(b"one ") + zstd.compress(b"two")) == [b"one two"]


def test_what_a_mac_adds_to_an_archive_is_passed_over(tmp_path):
    assert opened(tmp_path, "a.zip", zipped({"a.txt": "A", "__MACOSX/._a.txt": "B", ".DS_Store": "C"})) == [
        b"A"
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt.zst", zstd.compress(str(list(range(99_999))).encode())[:-99], "to its end"),
        ("a.tar", tarred(a=b"A", b=b"B")[:1100], "to its end"),
        ("a.tgz", gzip.compress(tarred(a=b"A") + bytes(70_000))[:-8] + bytes(8), "CRC"),
        ("a.txt.zst", zstd.compress(bytes(2_000_000)), "500 times its size"),
        ("a.tar.zst", zstd.compress(tarred(a=bytes(600_000), b=bytes(600_000))), "500 times its size"),
        ("a.zip", zipped({"a.txt": bytes(2_000_000)}), "500 times its size"),
        ("a.txt" + ".gz" * 5, b"", "nested more than 4 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_is_cut_or_swells_is_named(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(sources, "FREE_EXPANSION", 1_000_000)
    assert cause in opened(tmp_path, name, content)[-1]


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "large.txt").open("wb") as sparse:
        sparse.truncate(sources.MAX_BYTES + 1)
    assert "larger than 1 GiB" in next(sources.open_sources(tmp_path / "large.txt")).reason


def test_a_cut_archive_prunes_nothing(tmp_path):
    whole = tarred(**{f"{name}.txt": b"Article 1\nText." for name in "ab"})
    for content in (whole, whole[:1024]):
        (tmp_path / "law.tar").write_bytes(content)
        report = build_corpus(tmp_path / "law.tar", tmp_path / "out", prune=True)
    assert (report.instruments, report.removed, len(report.skipped)) == (2, 0, 1)


def test_compressed_texts_of_one_name_are_not_merged(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"Article 1\nOne."))
    (tmp_path / "a.markdown").write_text("Article 1\nTwo.")
    assert "same name" in build_corpus(tmp_path, tmp_path / "out").skipped[0].reason
