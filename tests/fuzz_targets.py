"""What scripts/fuzz.py runs. Each target gives a check, which takes any bytes, and inputs to start from."""

import gzip
import io
import tarfile
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import msgspec

from legalrag_engine import _native
from legalrag_engine.errors import InputError
from tests.office_files import (
    SCAN,
    docx,
    in_list,
    lines,
    listing,
    paragraph,
    run,
    scheme,
    shown,
)
from tests.office_files import pdf as pdf_file

SAMPLES = Path(__file__).parent / "law" / "samples"
WORK = Path(__file__).parents[1] / "build" / "fuzz"
NEXT = b"\x1e"  # between the parts of one input


def scanner():
    def check(data):
        cap, step = 4 + len(data) * 7 % 300, 1 + len(data) % 5
        whole, stepped = _native.SentenceScanner(cap), _native.SentenceScanner(cap)
        ends = whole.feed(data) + whole.finish()
        found = [end for at in range(0, len(data), step) for end in stepped.feed(data[at : at + step])]
        assert found + stepped.finish() == ends
        assert all(a < b <= len(data) for a, b in pairwise([0, *ends]))
        _native.split_sentences(data.decode(errors="surrogateescape"), cap)

    text = "# T\nVedi l'art. 2359 c.c. La norma: 1. «Sí…» ¿No?[3]\n| a. | b |\n"
    text += "1° x ;\n2° y.”\n\n**IV.** R. v. Smith"
    return check, [text.encode(), (SAMPLES / "plain.txt").read_bytes()]


def quotes():
    def check(data):
        answer, *texts = data.split(NEXT)
        pieces = [answer[at : at + 1 + at % 4] for at in range(min(len(answer), 60))]
        lock, trie = _native.QuoteLock(texts), _native.TokenTrie([*pieces, b""])
        for piece in answer[:200].split(b" "):
            lock.feed(piece + b" ")
            allowed = lock.allowed(trie)
            assert len(set(allowed)) == len(allowed) and all(pieces[token] for token in allowed)

    return check, ['It says "a b, a" and «c» or “d.”\x1ea b, a b\n\nc\x1ed abab'.encode()]


def _sample_law():
    """A corpus, and questions in every citation form."""
    from legalrag_engine.law import Corpus
    from legalrag_engine.law.build import build_corpus
    from legalrag_engine.routing.forms import forms
    from legalrag_engine.sample import STATUTES

    build_corpus([SAMPLES, STATUTES], WORK / "corpus", workers=1)
    corpus = Corpus.open(WORK / "corpus")
    examples = [
        text for place in forms().jurisdictions.values() for form in place.forms for text in form.examples
    ]
    shapes = (
        "art. 1.2 b) y 3 a 5 bis de {} en 2005",
        "{}, ss. 1(2)(a)-(c), not s. 2 or Sch. 2 para 3",
        "s. 1\x1e{}",
        "comma 1 dell'art. 2 {}\x1ee il comma 2?",
        "{}\x1eal. 2 de l'article L. 1-1 au 1er mai 2010",
    )
    names = [name for instrument in corpus.instruments() for name in (instrument.id, instrument.title())]
    return corpus, [text.encode() for text in examples + [s.format(name) for s in shapes for name in names]]


def lexer():
    """The router's C++ alone, which takes many more inputs a second."""
    from legalrag_engine.routing import index
    from legalrag_engine.routing.forms import forms

    corpus, questions = _sample_law()
    gazetteer, native = index.load(corpus), forms().lexer

    def check(data):
        text = data.decode(errors="surrogateescape")
        scan = native.scan(text, gazetteer, len(data) % 2 == 0)
        assert all(0 <= m.start < m.end <= len(text) for m in (*scan.sources, *scan.groups, *scan.dates))
        native.suggest(text, gazetteer, 3)

    return check, questions


def router():
    from legalrag_engine.routing import Router, mentions

    corpus, questions = _sample_law()
    routing = Router(corpus)

    def check(data):
        *context, question = data.decode(errors="surrogateescape").split(NEXT.decode())
        route = routing.route(question, None, context)
        for found in (*route.citations, *route.refused):
            assert 0 <= found.span[0] < found.span[1] <= len(route.question)
        for citation in route.citations:
            assert not citation.text or citation.text in routing.article_text(citation)
        mentions(question)

    return check, questions


def statutes():
    from legalrag_engine.law import readers
    from legalrag_engine.law.model import Edition
    from legalrag_engine.law.store.writer import merge_packed, pack_edition
    from legalrag_engine.routing.names import add_instrument

    def check(data):
        suffix, _, content = data.partition(NEXT)
        for edition in readers.read("law" + suffix.decode("latin-1"), content):
            if isinstance(edition, Edition):
                merge_packed([pack_edition(edition)] * 2)
                add_instrument(_native.GazetteerBuilder(), edition.instrument)
                for version in edition.provisions:
                    assert version.article
                    assert all(0 <= p.start <= p.end <= len(version.text or "") for p in version.parts)

    return check, [path.suffix.encode() + NEXT + path.read_bytes() for path in sorted(SAMPLES.iterdir())]


def archives():
    from legalrag_engine.law import zstd
    from legalrag_engine.law.sources import open_sources

    suffixes = (".zip", ".tar", ".tgz", ".txt.zst")

    def check(data):
        path = WORK / f"archive{suffixes[data[0] % 4 if data else 0]}"
        path.write_bytes(data[1:])
        msgspec.msgpack.encode(list(open_sources(path)))

    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("á.txt.gz", gzip.compress(b"Article 1", mtime=0))
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        archive.add(SAMPLES / "plain.txt", "á.txt")
    contents = (
        zipped.getvalue(),
        tarred.getvalue(),
        gzip.compress(tarred.getvalue()),
        zstd.compress(b"Article 1"),
    )
    return check, [bytes([kind]) + content for kind, content in enumerate(contents)]


def rows():
    from legalrag_engine.cli.route import Row
    from legalrag_engine.dates import given_day
    from legalrag_engine.rows import fields_of, to_row

    def check(data):
        with suppress(InputError):
            given_day(to_row(fields_of(data.decode(errors="replace")), Row).as_of, "as_of")

    days = ("2020-01-31T10:00", "1st of May 2020", "31/01/2020", "Jan. 31, 2020")
    return check, [
        f'{{"Query": "s. 1", "as of": "{day}", "context": [{{"a": null}}]}}'.encode() for day in days
    ]


def _reading(read):
    def check(data):
        with suppress(InputError):
            read(data, str).encode()

    return check


def html():
    from legalrag_engine.documents.html import read

    page = """<meta charset=utf-8><style>a{}</style><ol start=4 type=i reversed><li value=2>a<sup>1</sup>
    <table><tr><td rowspan=2 colspan=2><del>b</del>
    <td hidden><pre>c\nd</pre><tr><td><input value=x></table></ol>"""
    return _reading(read), [page.encode()]


def word():
    from legalrag_engine.documents.word import read

    def read_parts(data, notify):
        body, *others = data.decode(errors="replace").split(NEXT.decode())
        return read(
            docx(body, **dict(zip(("numbering", "styles", "footnotes"), others, strict=False))), notify
        )

    note = '<w:r><w:footnoteReference w:id="1"/><w:br/></w:r>'
    cell = f'<w:tc><w:tcPr><w:vMerge/><w:gridSpan w:val="2"/></w:tcPr>{paragraph("c")}</w:tc>'
    parts = (
        paragraph(
            run("a", '<w:strike/><w:rStyle w:val="S"/>') + note, in_list(1, 1) + "<w:rPr><w:del/></w:rPr>"
        )
        + paragraph(f"<w:ins>{run('b')}</w:ins><w:del/>", '<w:pStyle w:val="S"/>')
        + f"<w:tbl><w:tr><w:trPr></w:trPr>{cell}{cell}</w:tr></w:tbl>",
        scheme(0, ("upperRoman", "%1"), ("lowerLetter", "%1.%2")) + listing(1, 0),
        '<w:style w:type="paragraph" w:styleId="S"><w:basedOn w:val="T"/>'
        f"<w:pPr>{in_list(1)}</w:pPr></w:style>",
        f'<w:footnote w:id="1">{paragraph("n")}</w:footnote>',
    )
    return _reading(read_parts), [NEXT.join(map(str.encode, parts))]


def pdf():
    from legalrag_engine.documents.pdf import read

    page = (
        lines("1.1 A long-", "er line", "(a) b")
        + shown("1", 200, 704, 6)
        + shown("2", y=40)
        + "72 703 m 99 703 l S"
    )
    return _reading(read), [
        pdf_file(page, page, SCAN, in_page="/Annots [<< /Subtype /Text /Rect [1 1 9 9] >>]")
    ]
