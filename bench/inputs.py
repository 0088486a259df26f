"""How each reader's CPU time and memory grow from the usual size of its input to ten times that."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.office_files import docx, in_list, lines, listing, paragraph, pdf, scheme

CLAUSE = "The keeper of light {0} must log each ship within {0} days, and report it to the harbour master."


def each(count: int, template: str) -> str:
    return "".join(template.replace("CLAUSE", CLAUSE).format(number) for number in range(1, count + 1))


def word(count: int) -> bytes:
    return docx(
        each(count, paragraph("CLAUSE", in_list(1))), numbering=scheme(0, ("decimal", "%1.")) + listing(1, 0)
    )


def pages(count: int) -> bytes:
    return pdf(*(lines(*[CLAUSE.format(page)[:75]] * 45) for page in range(count)))


def rows(count: int, article: str, more: str = "") -> str:
    return each(count, f'{{{{"instrument": "act", "article": "{article}", "text": "CLAUSE"{more}}}}}\n')


# By name: what reads it, the file's suffix, the usual count of its units, and the content for a count.
CASES = {
    "source, text": ("source", ".txt", 1000, lambda n: each(n, "{0}. CLAUSE\r\n")),
    "source, HTML": ("source", ".html", 1000, lambda n: each(n, "<p>CLAUSE<table><tr><td>{0}<td>a</table>")),
    "source, DOCX": ("source", ".docx", 1000, word),
    "source, PDF pages": ("source", ".pdf", 30, pages),
    "statute, text": ("statute", ".txt", 2000, lambda n: each(n, "Article {0}\n1. CLAUSE\n(a) a;\n(b) b.\n")),
    "statute, one paragraph": ("statute", ".txt", 5000, lambda n: "Article 1\n" + each(n, "or CLAUSE or\n")),
    "statute, open quotations": ("statute", ".txt", 1000, lambda n: "Article 1\n" + each(n, "«CLAUSE\n")),
    "statute, JSON Lines": ("statute", ".jsonl", 2000, lambda n: rows(n, "{0}")),
    "statute, versions of one article": (
        "statute", ".jsonl", 900, lambda n: rows(n, "1", ', "in_force_from": "{0:04}-01-01"'),
    ),
    "statute, BOE XML": (
        "statute", ".xml", 2000,
        lambda n: "<response>" + each(n, '<bloque><version id_norma="BOE-A-2000-1" fecha_vigencia="20000101">'
        '<p class="articulo">Artículo {0}.</p><p>CLAUSE</p></version></bloque>') + "</response>",
    ),
    "statute, CLML": (
        "statute", ".xml", 2000,
        lambda n: '<Legislation IdURI="legislation.gov.uk/id/ukpga/2001/1"><Metadata/><Primary>'
        + each(n, "<P1><Pnumber>{0}</Pnumber><Text>CLAUSE</Text></P1>") + "</Primary></Legislation>",
    ),
    "statute, Akoma Ntoso": (
        "statute", ".xml", 2000,
        lambda n: '<akomaNtoso><act><meta><identification><FRBRWork><FRBRuri value="act"/></FRBRWork>'
        "</identification></meta><body>" + each(n, "<article><num>{0}</num><p>CLAUSE</p></article>")
        + "</body></act></akomaNtoso>",
    ),
    "statute, Formex": (
        "statute", ".xml", 2000,
        lambda n: "<ACT><TITLE>Regulation (EU) 2016/1</TITLE><ENACTING.TERMS>"
        + each(n, "<ARTICLE><TI.ART>Article {0}</TI.ART><P>CLAUSE</P></ARTICLE>") + "</ENACTING.TERMS></ACT>",
    ),
    "statute, EUR-Lex HTML": (
        "statute", ".html", 2000,
        lambda n: '<p class="doc-ti">Regulation (EU) 2016/1</p>'
        + each(n, '<p class="ti-art">Article {0}<p>CLAUSE'),
    ),
    "batch": ("batch", ".jsonl", 10_000, lambda n: each(n, '{{"query": "CLAUSE"}}\n')),
}  # fmt: skip


def peak_kib() -> int:
    """Unlike getrusage's, this peak is not inherited from the parent."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(reader: str, small: Path, file: Path) -> dict:
    """In a process of its own, after a small file has loaded the code."""
    from legalrag_engine.cli.batch import read_rows
    from legalrag_engine.cli.route import Row
    from legalrag_engine.documents import read_document
    from legalrag_engine.law.build import build_corpus

    read = {
        "source": lambda path: len(read_document(path).text),
        "statute": lambda path: build_corpus(path, f"{path}-corpus", workers=1).versions,
        "batch": lambda path: sum(1 for _ in read_rows(str(path), Row)),
    }[reader]
    read(small)
    before, start = peak_kib(), time.process_time()
    assert read(file)
    grown = peak_kib() - before
    return {"cpu_s": round(time.process_time() - start, 3), "mib": round(grown / 1024, 1)}


def compare(name: str, folder: Path) -> dict:
    reader, suffix, usual, content = CASES[name]
    paths = [folder / f"{count}{suffix}" for count in (2, usual, 10 * usual)]
    for path in paths:
        data = content(int(path.stem))
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    command = [sys.executable, __file__, "--measure", reader, paths[0]]
    one, ten = (json.loads(subprocess.check_output([*command, path])) for path in paths[1:])
    return {"input": name, "units": usual, **one, **{f"{key}_x10": value for key, value in ten.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the sources")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return print(json.dumps(measure(args.measure[0], *map(Path, args.measure[1:]))))
    results = []
    for name in [name for name in CASES if name.startswith("source") or not args.quick]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(compare(name, Path(folder)))
    if args.json:
        return print(json.dumps(results))
    for name, *cells in [results[0].keys(), *(result.values() for result in results)]:
        print(f"{name:<34}" + "".join(f"{cell:>11}" for cell in cells))


if __name__ == "__main__":
    main()
