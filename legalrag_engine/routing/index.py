"""The gazetteer of a corpus: its names, its official numbers and its collision index."""

import contextlib
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from legalrag_engine._native import Gazetteer, GazetteerBuilder
from legalrag_engine.law import Corpus
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.labels import label
from legalrag_engine.routing.names import add_aliases, add_instrument, add_listed_names
from legalrag_engine.routing.targets import ALIAS, Target

FORMAT = 4  # raise it with any change to what is stored here, or to how csrc/routing hashes and stores names
HOLDERS_KEPT = 6  # for each article number and jurisdiction


def prepare(corpus: Corpus) -> None:
    """Store the gazetteer beside the corpus, so that a Router opens at once."""
    load(corpus)


def load(corpus: Corpus) -> Gazetteer:
    path = corpus.derived_path(f"routing-{FORMAT}-{forms().checksum}.bin")
    with contextlib.suppress(OSError, ValueError):  # missing or damaged: it holds nothing of its own
        return Gazetteer(path.read_bytes())
    data = _build(corpus)
    with contextlib.suppress(OSError):  # a read-only corpus still routes
        _store(path, data)
    return Gazetteer(data)


def _store(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.replace(path)


@cache
def without_corpus() -> Gazetteer:
    """Only the names that the jurisdictions' files list."""
    builder = GazetteerBuilder()
    for code, jurisdiction in forms().jurisdictions.items():
        for names in jurisdiction.names:
            add_aliases(builder, names, Target(ALIAS, code, ""))
            builder.add_name(names.cite.partition(";")[0], Target(ALIAS, code, "").packed(), False)
    return Gazetteer(builder.bytes())


def _build(corpus: Corpus) -> bytes:
    builder = GazetteerBuilder()
    instruments = list(corpus.instruments())
    targets = {instrument.id: add_instrument(builder, instrument) for instrument in instruments}
    prominent = add_listed_names(builder, Gazetteer(builder.bytes()))

    articles: defaultdict[str, list[str]] = defaultdict(list)
    for identifier, article in corpus.keys():  # noqa: SIM118
        articles[identifier].append(article)
    instruments.sort(
        key=lambda i: (i.repealed, prominent.get(i.id, len(prominent)), bool(i.region), -len(articles[i.id]))
    )
    holders: defaultdict[tuple[str, str], int] = defaultdict(int)
    for instrument in instruments:
        packed = targets[instrument.id].packed()
        builder.add_hint(label(instrument), packed)
        for article in articles[instrument.id]:
            holders[article, instrument.jurisdiction] += 1
            if holders[article, instrument.jurisdiction] <= HOLDERS_KEPT:
                builder.add_key(f"article {article}", packed)
        if instrument.coverage not in ("text", "listed"):
            builder.add_key("partly listed", instrument.jurisdiction)
    for instrument in instruments[:2]:
        builder.add_key("instruments", targets[instrument.id].packed())
    for code in dict.fromkeys(instrument.jurisdiction for instrument in instruments):
        builder.add_key("jurisdictions", code)
    return builder.bytes()
