"""Build or update a corpus from files, folders and archives."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from legalrag_engine.dates import given_day
from legalrag_engine.errors import InputError
from legalrag_engine.law import readers
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.law.model import Edition, Skipped
from legalrag_engine.law.parallel import available_cores, ordered_map
from legalrag_engine.law.progress import shown
from legalrag_engine.law.sources import Source, list_files, open_sources, printable
from legalrag_engine.law.store import layout
from legalrag_engine.law.store.writer import Draft, drafting, merge_packed, pack_edition

PathLike = str | os.PathLike[str]


class BuildReport(Struct):
    read: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[Skipped] = []
    instruments: int = 0
    versions: int = 0
    checksum: str = ""


class _Parsed(NamedTuple):
    name: str
    file: str
    digest: str
    editions: list[tuple[str, bytes]]
    skipped: list[Skipped]
    named_by_file: bool


def build_corpus(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    prepare: Callable[[Corpus], object] | None = None,
    current_to: date | str | None = None,
    prune: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> BuildReport:
    """Add `paths` to the corpus at `out`. Readers see all of the update or none of it.

    `prepare` computes derived data before the new content goes live. `current_to` is the day up
    to which the caller knows that the copies are current. `prune` drops what came from files under
    `paths` that are no longer there.
    """
    vouched = None if current_to is None else given_day(current_to, "current_to").isoformat()
    if vouched and vouched > date.today().isoformat():
        raise InputError(f"current_to is {vouched}, which is in the future")
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    roots = [Path(path).expanduser().resolve() for path in given]
    directory = Path(out).expanduser().resolve()
    files = list_files(roots, exclude=directory)
    workers = workers or available_cores()
    report = BuildReport()
    with drafting(directory) as draft:
        if draft.current:
            with Corpus(directory, draft.current) as corpus:
                corpus.verify()  # or the damage would be copied, under a fresh checksum
        seen: set[str] = set()
        fresh = _changed_sources(files, draft, vouched, seen, report)
        parsed = ordered_map(_parse, fresh, lambda item: len(item[0].content), workers)
        for source in shown(parsed, "Reading", " files", progress):
            report.skipped += source.skipped
            if source.named_by_file and (rival := _namesake(source, draft)):
                reason = f"{rival} has the same name: rename one, or give it an `id` in front matter"
                report.skipped.append(Skipped(source.name, reason))
            elif source.editions:  # a file that no longer reads keeps what it gave before
                draft.put_source(source.name, source.file, source.digest, source.editions, source.skipped)
                report.read += 1
        if prune:
            _prune(draft, roots, seen, report)
        if not (report.read or report.unchanged or report.removed):
            first = f": {report.skipped[0].source}: {report.skipped[0].reason}" if report.skipped else ""
            raise NothingToIndexError(f"found no law to index{first}", report.skipped)
        manifest = draft.current
        if draft.touched or manifest is None:
            merged = ordered_map(merge_packed, draft.take_changed(), lambda p: 4 * sum(map(len, p)), workers)
            draft.put_merged(shown(merged, "Dating", " laws", progress, len(draft.changed)))
            manifest = draft.seal()
        if prepare:
            with Corpus(directory, manifest) as corpus:
                prepare(corpus)
        if manifest != draft.current:
            layout.write_manifest(directory, manifest)
    return replace(
        report, instruments=manifest.instruments, versions=manifest.versions, checksum=manifest.checksum
    )


class NothingToIndexError(InputError):
    def __init__(self, message: str, skipped: list[Skipped]) -> None:
        super().__init__(message)
        self.skipped = skipped


def _changed_sources(
    files: list[Path], draft: Draft, current_to: str | None, seen: set[str], report: BuildReport
) -> Iterator[tuple[Source, str]]:
    known = draft.sources()
    for file in files:
        for source in open_sources(file):
            if isinstance(source, Skipped):
                report.skipped.append(source)
                seen.add(source.source)
                continue
            seen.add(source.name)
            content = hashlib.sha256(source.content).hexdigest()
            _, before, skipped = known.get(source.name, ("", "", []))
            # A date stated earlier for the same bytes stays true.
            stated = current_to or (before.rpartition(" ")[2] if content in before else "")
            digest = f"{readers.REVISION} {content} {stated}"
            if digest == before:
                report.unchanged += 1
                report.skipped += skipped
            else:
                yield source, digest


def _parse(item: tuple[Source, str]) -> _Parsed:
    source, digest = item
    current_to = digest.rpartition(" ")[2]
    results = readers.read(source.name, source.content)
    editions = [_vouch(result, current_to) for result in results if isinstance(result, Edition)]
    return _Parsed(
        source.name,
        source.file,
        digest,
        [(edition.instrument.id, pack_edition(edition)) for edition in editions],
        [result for result in results if isinstance(result, Skipped)],
        any(edition.named_by_file for edition in editions),
    )


def _namesake(source: _Parsed, draft: Draft) -> str | None:
    """Two plain texts of one name would merge into one law. A file that has only moved replaces itself."""
    for name, file in draft.other_sources(source.editions[0][0], source.name):
        if readers.inner_path(name).suffix.lower() in readers.TEXT_SUFFIXES:
            if Path(file).exists():
                return name
            draft.remove_source(name)
    return None


def _vouch(edition: Edition, current_to: str) -> Edition:
    """A copy that is the original, outdated, superseded or one of a series keeps its own date."""
    historical = edition.as_enacted or edition.outdated or edition.until or edition.sequence is not None
    if current_to and not historical and current_to > (edition.instrument.current_to or ""):
        edition.instrument = replace(edition.instrument, current_to=current_to)
    return edition


def _prune(draft: Draft, roots: list[Path], seen: set[str], report: BuildReport) -> None:
    for name, (file, _, _) in draft.sources().items():
        # `file in seen` for an archive means that it broke part of the way through.
        if not {name, file} & seen and any(Path(file).is_relative_to(printable(root)) for root in roots):
            draft.remove_source(name)
            report.removed += 1
