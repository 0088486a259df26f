"""The entry point that `legalrag index` calls."""

from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval.index.manifest import Manifest, read_manifest


def prepare(corpus: Corpus, embed: bool | str = False, progress: bool = False) -> Manifest:
    """Bring the corpus's search store up to date.

    `embed` adds vectors, from the default encoder or the one named. A store that has them keeps them.
    """
    manifest = read_manifest(corpus)
    if manifest and manifest.serves(embed):
        return manifest
    from legalrag_engine.retrieval.index.build import build

    return build(corpus, embed, progress)
