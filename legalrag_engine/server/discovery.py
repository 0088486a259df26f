"""What clients and sglang-router ask about a server before they use it."""

import time
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from legalrag_engine.decoding.model import Model
from legalrag_engine.errors import EngineError
from legalrag_engine.server.errors import NotFoundError
from legalrag_engine.server.transport import json_response
from legalrag_engine.settings import FINGERPRINT


@dataclass
class Discovery:
    model: Model
    started: int = field(default_factory=lambda: int(time.time()))

    async def health(self, _: Request) -> Response:
        if reason := self.model.channel.broken:
            raise EngineError(reason)
        return json_response({"status": "ok"})

    async def models(self, _: Request) -> Response:
        return json_response({"object": "list", "data": [self._card()]})

    async def one_model(self, request: Request) -> Response:
        if request.path_params["name"] != self.model.info.name:
            raise NotFoundError(f"this server has only the model {self.model.info.name}", "model_not_found")
        return json_response(self._card())

    async def info(self, _: Request) -> Response:
        """With no path in it: given one, the router would look for a tokenizer that it does not need."""
        info = self.model.info
        return json_response(
            {"served_model_name": info.name, "is_generation": True, "context_length": info.max_context}
        )

    def _card(self) -> dict[str, Any]:
        return {
            "id": self.model.info.name,
            "object": "model",
            "created": self.started,
            "owned_by": FINGERPRINT,
        }
