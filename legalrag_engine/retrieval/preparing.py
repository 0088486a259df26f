"""The entry point that `legalrag index` calls."""

import re
from pathlib import Path

from legalrag_engine.errors import InputError
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval.index.manifest import Manifest, read_manifest


def prepare(corpus: Corpus, embed: bool | str = False, progress: bool = False) -> Manifest:
    """Bring the corpus's search store up to date.

    `embed` adds vectors, from the default encoder or the one named. A store that has them keeps them.
    """
    if isinstance(embed, str) and embed and Path(embed).is_dir():
        embed = str(Path(embed).resolve())  # searches will run from other folders
    manifest = read_manifest(corpus)
    if manifest and manifest.serves(corpus, embed):
        return manifest
    from legalrag_engine.retrieval.index.build import build

    try:
        return build(corpus, embed, progress)
    except (OSError, RuntimeError) as error:
        # LanceDB reports a full disk as a RuntimeError, with the place in its own source.
        if isinstance(error, RuntimeError) and "os error" not in str(error):
            raise
        cause = found[0].strip() if (found := re.search(r"[\w ]+\(os error \d+\)", str(error))) else error
        raise InputError(f"could not write to {corpus.directory}, which is unchanged: {cause}") from error
