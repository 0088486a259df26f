"""Run by test_clients.py, once with the `openai` that SGLang pins and once with today's."""

import sys

import openai

url, key = sys.argv[1:]
client = openai.OpenAI(base_url=f"{url}/v1", api_key=key)
document = {
    "id": "act",
    "title": "Ferry Act",
    "text": "Children travel free.",
    "url": "https://example.org/act",
}
request = {
    "model": client.models.retrieve(client.models.list().data[0].id).id,
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Who travels free?"}]}],
    "max_completion_tokens": 30,
    "logprobs": True,
    "top_logprobs": 2,
    "extra_body": {"documents": [document]},
}

whole = client.chat.completions.create(**request)
message = whole.choices[0].message
assert message.content == whole.legalrag["text"] != ""
assert whole.usage.total_tokens == whole.usage.prompt_tokens + whole.usage.completion_tokens
cited = [message.content[a.url_citation.start_index : a.url_citation.end_index] for a in message.annotations]
with_evidence = [sentence["text"] for sentence in whole.legalrag["sentences"] if sentence["evidence"]]
assert [text.removeprefix("> ") for text in cited] == with_evidence != []
assert whole.id == f"chatcmpl-{whole._request_id}"
type(whole).model_validate(whole.to_dict())

chunks = list(client.chat.completions.create(**request, stream=True, stream_options={"include_usage": True}))
assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == message.content
assert chunks[-2].choices[0].finish_reason == whole.choices[0].finish_reason
assert chunks[-2].legalrag["sentences"] == whole.legalrag["sentences"]
assert (chunks[-1].choices, chunks[-1].usage) == ([], whole.usage)
for chunk in chunks:
    type(chunk).model_validate(chunk.to_dict())

with client.chat.completions.stream(**request) as stream:
    stream.until_done()
    merged = stream.current_completion_snapshot.choices[0]
assert merged.message.content == message.content
assert len(merged.message.annotations) == len(message.annotations)
assert [entry.token for entry in merged.logprobs.content] == [
    e.token for e in whole.choices[0].logprobs.content
]

try:
    client.chat.completions.create(**{**request, "max_completion_tokens": 10**6}, stream=True)
except openai.BadRequestError as error:
    print(error.code)
