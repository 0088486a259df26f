"""A text that an answer may rest on."""

from msgspec import Struct


class Document(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    text: str
    id: str = ""
    title: str = ""
    url: str | None = None
    instrument: str | None = None
    article: str | None = None

    @property
    def name(self) -> str:
        return self.title or self.id
