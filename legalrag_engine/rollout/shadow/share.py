"""The share of conversations that our server answers. It is a file, so that it changes with no restart."""

import logging
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

logger = logging.getLogger(__name__)

Fraction = Annotated[float, Meta(ge=0, le=1)]


class _Stored(Struct):
    format: Literal[1]
    share: Fraction


class Share:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "share.json"
        self._last: float | str | None = None

    def set(self, share: float) -> None:
        with NamedTemporaryFile(dir=self.file.parent, prefix=".share-", delete=False) as draft:
            draft.write(msgspec.json.encode(_Stored(1, share)) + b"\n")
        Path(draft.name).replace(self.file)

    def get(self) -> float:
        """Production answers everything while the file cannot be read."""
        try:
            share = msgspec.json.decode(self.file.read_text("utf-8-sig"), type=_Stored).share
        except (OSError, ValueError, msgspec.DecodeError) as error:
            if self._last != str(error):
                logger.warning("Production answers everything, as %s cannot be read: %s", self.file, error)
            self._last = str(error)
            return 0.0
        if self._last != share:
            logger.info("Our server answers %g%% of conversations", 100 * share)
        self._last = share
        return share
