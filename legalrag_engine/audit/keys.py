"""A chain's one secret."""

import hmac
import unicodedata
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from legalrag_engine.audit import layout
from legalrag_engine.errors import InputError


class Key:
    def __init__(self, private: Ed25519PrivateKey) -> None:
        self.sign = private.sign
        self.public = private.public_key().public_bytes_raw().hex()
        self._for_questions = hmac.digest(private.private_bytes_raw(), b"legalrag query_hash", "sha256")

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / layout.KEY
        try:
            private = serialization.load_pem_private_key(path.read_bytes(), None)
        except (ValueError, TypeError):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(f"{path} is not an unencrypted Ed25519 private key")
        return cls(private)

    @classmethod
    def create(cls, folder: Path) -> Self:
        private = Ed25519PrivateKey.generate()
        pem = private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        layout.replace(folder / layout.KEY, pem)
        return cls(private)

    def hash_question(self, question: str) -> str:
        """Keyed, since anyone could try likely questions against a plain hash."""
        text = unicodedata.normalize("NFC", question).strip().encode(errors="surrogatepass")
        return f"hmac-sha256:{hmac.digest(self._for_questions, text, 'sha256').hex()}"
