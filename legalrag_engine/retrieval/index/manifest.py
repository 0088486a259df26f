"""What a corpus's search store holds. The manifest is written last, so a store is whole or absent."""

from pathlib import Path

import msgspec

from legalrag_engine.law.corpus import Corpus

# Raise it whenever the rows, the terms or the stop words change: older stores are then built again.
FORMAT = 3


class Manifest(msgspec.Struct):
    format: int
    folder: str
    encoder: str | None
    instruments: dict[str, str]  # their checksums
    tables: dict[str, str]  # by language

    def serves(self, corpus: Corpus, embed: bool | str) -> bool:
        has_vectors = not embed or embed == self.encoder or (embed is True and self.encoder is not None)
        return has_vectors and self.format == FORMAT and self.path(corpus).is_dir()

    def path(self, corpus: Corpus) -> Path:
        return corpus.derived_path(Path(self.folder).name)


def read_manifest(corpus: Corpus) -> Manifest | None:
    try:
        return msgspec.json.decode(corpus.derived_path("search.json").read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def write_manifest(corpus: Corpus, manifest: Manifest) -> None:
    draft = manifest.path(corpus) / "search.json.draft"
    draft.write_bytes(msgspec.json.encode(manifest))
    draft.replace(corpus.derived_path("search.json"))
