"""One chat request on its way through the proxy, and the pair that it leaves."""

import uuid
from contextlib import aclosing
from datetime import UTC, datetime

from aiohttp import ClientResponse, web

from legalrag_engine.rollout.pairs import CLIENT_LEFT, FORMAT, Mode, Pair, Reply
from legalrag_engine.rollout.shadow.chat import Chat
from legalrag_engine.rollout.shadow.completions import EVENT_STREAM, Recording, event
from legalrag_engine.rollout.shadow.ours import Ours
from legalrag_engine.rollout.shadow.production import relay, resume


class Exchange:
    def __init__(self, request: web.BaseRequest, response: web.StreamResponse, chat: Chat) -> None:
        self.chat = chat
        self.ours: Reply | None = None
        self.production: Reply | None = None
        self._request, self._response = request, response
        self._timestamp = datetime.now(UTC)

    async def answer_from_ours(self, ours: Ours) -> bool:
        """False if production has to answer after all."""
        recording, response = Recording(), self._response
        try:
            async with aclosing(ours.answer(self.chat, recording)) as parts:
                async for part in parts:
                    if not response.prepared:
                        response.content_type = EVENT_STREAM if self.chat.stream else "application/json"
                        response.headers["Cache-Control"] = "no-cache"
                        await response.prepare(self._request)
                    await response.write(part)
        except BaseException:
            self.ours = recording.reply(CLIENT_LEFT)
            raise
        self.ours = recording.reply()
        if self.chat.stream and not self.ours.error:
            await response.write(event(b"[DONE]"))
        return not self.ours.error

    async def answer_from_production(self, upstream: ClientResponse, recording: Recording) -> None:
        recording.headers = upstream.headers
        try:
            if self._response.prepared:
                await resume(self._response, upstream, recording)
            else:
                await relay(self._request, self._response, upstream, recording)
            await self._response.write_eof()
        finally:
            left = self._request.transport is None or self._request.transport.is_closing()
            refusal = Reply(error=f"http_{upstream.status}") if upstream.status != 200 else None
            self.production = refusal or recording.reply(CLIENT_LEFT if left else "incomplete")

    def pair(self, mode: Mode, ours: Reply) -> Pair:
        return Pair(
            format=FORMAT,
            id=uuid.uuid4().hex,
            timestamp=self._timestamp,
            mode=mode,
            stream=self.chat.stream,
            request=self.chat.asked,
            production=self.production,
            ours=ours,
        )
