"""The model's chat template as tokens. Only the template itself can produce a control token."""

import re
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from tokenizers import Tokenizer

_MARKUP = re.compile(r"<.+>|\[.+\]")


class ChatTemplate(Struct, frozen=True):
    """The template's own text, around and between the turns."""

    tokenizer_json: str
    opening: str  # up to the first user turn
    to_assistant: str  # from a user turn to an earlier reply
    to_user: str  # from a reply to the next user turn
    to_reply: str  # from the last user turn to the reply that is to be written


class ChatFormat:
    def __init__(self, template: ChatTemplate) -> None:
        self.template = template
        definition = msgspec.json.decode(template.tokenizer_json)
        added = definition["added_tokens"]
        # Some control tokens, such as <think>, are not flagged as special.
        self._controls = {
            t["content"]: t["id"] for t in added if t["special"] or _MARKUP.fullmatch(t["content"])
        }
        for token in added:
            token["special"] = token["content"] in self._controls
        self._tokenizer = Tokenizer.from_str(msgspec.json.encode(definition).decode())
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        longest_first = sorted(self._controls, key=len, reverse=True)
        self._control = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")

    def text(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return tokens

    def framed(self, parts: Sequence[str]) -> list[int]:
        """Tokens for template text and users' text in turn, starting with the template's."""
        tokens: list[int] = []
        run = ""
        for index, part in enumerate(parts):
            first, *rest = [part] if index % 2 else self._control.split(part)
            run += first
            for control, after in zip(rest[::2], rest[1::2], strict=True):
                tokens += [*self.text(run), self._controls[control]]
                run = after
        return tokens + self.text(run)

    def user_turn(self, text: str) -> list[int]:
        """End the reply, say `text`, and open a new reply."""
        return self.framed([self.template.to_user, text, self.template.to_reply])
