"""Build the search store of a corpus, or derive it from that of the generation before."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from legalrag_engine.encoding import DEFAULT_ENCODER
from legalrag_engine.errors import InputError
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.law.progress import shown
from legalrag_engine.retrieval.index.manifest import FORMAT, Manifest, read_manifest, write_manifest
from legalrag_engine.retrieval.index.passages import passages
from legalrag_engine.retrieval.index.vectors import Embedder
from legalrag_engine.retrieval.index.writer import TableWriter


def build(corpus: Corpus, embed: bool | str, progress: bool) -> Manifest:
    name = f"search-{uuid.uuid4().hex[:12]}"
    encoder = DEFAULT_ENCODER if embed is True else embed or None
    manifest = Manifest(FORMAT, name, encoder, {}, {})
    folder = manifest.path(corpus)
    try:
        with _live(corpus) as live:
            before = read_manifest(live)
            if before and before.serves(live, embed):
                # Lance never rewrites a file, so the two stores can share theirs.
                shutil.copytree(before.path(live), folder, copy_function=_link)
                manifest = Manifest(FORMAT, name, before.encoder, before.instruments, before.tables)
            elif before and not embed:
                manifest.encoder = before.encoder
        folder.mkdir(exist_ok=True)
        _update(corpus, manifest, progress)
        write_manifest(corpus, manifest)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return manifest


def _update(corpus: Corpus, manifest: Manifest, progress: bool) -> None:
    folder, before, now = manifest.path(corpus), manifest.instruments, corpus.instrument_checksums()
    embedder = Embedder(manifest.encoder) if manifest.encoder else None
    writers = {code: TableWriter(folder, name, code, embedder) for code, name in manifest.tables.items()}
    for writer in writers.values():
        writer.remove([key for key in before if before[key] != now.get(key)])
    changed = [i for i in corpus.instruments() if i.languages and now[i.id] != before.get(i.id)]
    for instrument in shown(changed, "Indexing for search", " laws", progress):
        for passage in passages(corpus, instrument):
            language = passage.provision.language
            if language not in writers:
                name = manifest.tables[language] = f"passages-{len(writers)}"
                writers[language] = TableWriter(folder, name, language, embedder)
            writers[language].add(passage)
    for writer in writers.values():
        writer.finish()
    manifest.instruments = {key: now[key] for key in now.keys() & {*before, *(i.id for i in changed)}}


@contextmanager
def _live(corpus: Corpus) -> Iterator[Corpus]:
    """During an update, the generation that is still being served."""
    live = None
    with suppress(InputError):
        live = Corpus.open(corpus.directory)
    try:
        yield live or corpus
    finally:
        if live:
            live.close()


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system with no hard links
        shutil.copy2(source, target)
