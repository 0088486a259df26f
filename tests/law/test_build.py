import gzip
import io
import json
import signal
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from legalrag_engine.cli import main
from legalrag_engine.errors import InputError
from legalrag_engine.law import Corpus, parallel
from legalrag_engine.law.build import build_corpus


def row(text, article="1", instrument="act"):
    return {"instrument": instrument, "article": article, "text": text}


def text_in(directory):
    with Corpus.open(directory) as corpus:
        corpus.verify()
        return corpus.find("act", "1").version.text


@pytest.fixture
def out(tmp_path, write_rows):
    build_corpus(write_rows("law/act.jsonl", row("Old.")), tmp_path / "out")
    return tmp_path / "out"


def test_an_update_reads_only_what_changed(tmp_path, write_rows, out):
    write_rows("law/other.jsonl", row("Other.", instrument="other"))
    report = build_corpus(tmp_path / "law", out)
    assert (report.read, report.unchanged, report.instruments) == (1, 1, 2)
    assert build_corpus(tmp_path / "law", tmp_path / "fresh").checksum == report.checksum
    derived = Corpus.open(out).derived_path("index")
    derived.write_text("kept")
    assert build_corpus(tmp_path / "law", out).read == 0
    assert Corpus.open(out).derived_path("index").exists()
    write_rows("law/act.jsonl", row("New."))
    assert build_corpus(tmp_path / "law", out).checksum != report.checksum
    assert text_in(out) == "New." and not Corpus.open(out).derived_path("index").exists()


def test_only_prune_forgets_a_file(tmp_path, write_rows, out):
    write_rows("law/other.jsonl", row("Other.", instrument="other"))
    (tmp_path / "law/act.jsonl").write_text("{broken")
    assert len(build_corpus(tmp_path / "law", out, prune=True).skipped) == 1
    (tmp_path / "law/act.jsonl").unlink()
    build_corpus(tmp_path / "law", out)
    assert text_in(out) == "Old."
    assert build_corpus(tmp_path / "law", out, prune=True).removed == 1
    assert Corpus.open(out).instrument("act") is None


def test_a_row_that_no_longer_reads_loses_nothing(write_rows, out):
    build_corpus(write_rows("law/act.jsonl", row("Old."), row("Two.", "2")), out)
    with pytest.raises(InputError, match="line 2"):
        build_corpus(
            write_rows("law/act.jsonl", row("Two.", "2"), {"instrument": "act", "article": "1"}), out
        )
    assert text_in(out) == "Old."


def test_a_reader_keeps_its_generation(write_rows, out):
    with Corpus.open(out) as corpus:
        corpus.derived_path("index").write_text("mine")
        for text in ("New.", "Newer."):
            build_corpus(write_rows("law/act.jsonl", row(text)), out)
        assert [version.text for version in corpus.provisions()] == ["Old."]
        assert corpus.derived_path("index").read_text() == "mine"
    build_corpus(write_rows("law/act.jsonl", row("Newer.")), out)
    assert len(list(out.glob("generation-*"))) == 1


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("build(prepare=lambda corpus: os.kill(os.getpid(), 9))", -signal.SIGKILL),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)); build()", 1),
    ],
    ids=["killed", "full disk"],
)
def test_a_failed_update_loses_nothing(write_rows, out, script, status):
    source = write_rows("law/act.jsonl", row("New."), row("word " * 100_000, "2"))
    prelude = (
        "import functools, os, resource, sys; from legalrag_engine.law.build import build_corpus;"
        "build = functools.partial(build_corpus, *sys.argv[1:]);"
    )
    result = subprocess.run(
        [sys.executable, "-c", prelude + script, source, out], capture_output=True, text=True
    )
    assert result.returncode == status and (status < 0 or "is unchanged" in result.stderr)
    assert text_in(out) == "Old."
    build_corpus(source, out)
    assert text_in(out) == "New." and len(list(out.glob("generation-*"))) == 1


def test_one_writer_at_a_time(tmp_path, out):
    with pytest.raises(InputError, match="another update"):
        build_corpus(tmp_path / "law", out, prepare=lambda _: build_corpus(tmp_path / "law", out))


def test_workers_give_the_same_corpus(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_BYTES", 1)
    one, two = (build_corpus(samples, tmp_path / str(n), workers=n) for n in (1, 2))
    assert one == two and not one.skipped


def test_archives_are_read_and_never_unpacked(tmp_path, corpus_of):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("../act.jsonl.gz", gzip.compress(json.dumps(row("Zipped.")).encode()))
    (tmp_path / "in").mkdir()
    with tarfile.open(tmp_path / "in/law.tar.xz", "w:xz") as archive:
        member, link = tarfile.TarInfo("../inner.zip"), tarfile.TarInfo("link.txt")
        member.size, link.type, link.linkname = zipped.tell(), tarfile.SYMTYPE, "../elsewhere.txt"
        archive.addfile(member, io.BytesIO(zipped.getvalue()))
        archive.addfile(link)
    (tmp_path / "in/cut.jsonl.gz").write_bytes(gzip.compress(b"{}" * 999)[:20])
    report = build_corpus(tmp_path / "in", tmp_path / "out")
    assert [item.source.rpartition("/")[2] for item in report.skipped] == [
        "cut.jsonl.gz",
        "law.tar.xz!link.txt",
    ]
    assert text_in(tmp_path / "out") == "Zipped."
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out"}


def test_threads_share_a_corpus(write_rows, corpus_of):
    corpus = corpus_of(write_rows("many.jsonl", *(row(f"Text {n}.", n) for n in range(1, 400))))
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda n: corpus.find("act", str(n)).version.text, range(1, 400)))
    assert texts == [f"Text {n}." for n in range(1, 400)]


def test_clear_errors(tmp_path, out):
    with pytest.raises(InputError, match="not a corpus"):
        Corpus.open(tmp_path / "law")
    with pytest.raises(InputError, match="not empty"):
        build_corpus(tmp_path / "law", tmp_path / "law")
    (database,) = out.glob("*/law.sqlite")
    database.write_bytes(database.read_bytes().replace(b"Old.", b"Odd."))
    with pytest.raises(InputError, match="checksum is wrong"):
        build_corpus(tmp_path / "law", out)
    database.write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        Corpus.open(out)
    (out / "corpus.json").write_text('{"legalrag_corpus_format": 99}')
    with pytest.raises(InputError, match="upgrade"):
        Corpus.open(out)


def test_opening_loads_no_parser():
    script = "import sys, legalrag_engine.law; print({'lxml', 'yaml', 'numpy', 'loky'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_command(samples, tmp_path, capfd):
    (tmp_path / "scan.pdf").write_text("%PDF")
    assert (
        main(["index", str(samples), str(tmp_path / "scan.pdf"), "--out", str(tmp_path / "out"), "--json"])
        == 0
    )
    output = capfd.readouterr()
    assert json.loads(output.out)["read"] == 9 and "scan.pdf: not a format" in output.err
    assert main(["index", str(tmp_path / "scan.pdf"), "--out", str(tmp_path / "none")]) == 1
    assert "found no law to index" in capfd.readouterr().err


def test_two_plain_texts_of_one_name_are_not_merged(tmp_path):
    for folder in "ab":
        (tmp_path / "law" / folder).mkdir(parents=True)
        (tmp_path / "law" / folder / "act.txt").write_text(f"Title\nArticle 1\nFrom {folder}.")
    (skipped,) = build_corpus(tmp_path / "law", tmp_path / "out").skipped
    assert "same name" in skipped.reason and text_in(tmp_path / "out") == "From a."
    (tmp_path / "law/a/act.txt").unlink()
    assert not build_corpus(tmp_path / "law", tmp_path / "out").skipped
    assert text_in(tmp_path / "out") == "From b."
