"""LlamaIndex's own query and chat engines, unmodified. Prints the id of each answer's audit record."""

import sys

import httpx
from llama_index.core import Document, MockEmbedding, Settings, VectorStoreIndex
from llama_index.llms.openai_like import OpenAILike

url, key, question, *chunks = sys.argv[1:]
http = httpx.Client(event_hooks={"response": [lambda response: print(response.headers["x-request-id"])]})
Settings.tokenizer = str.split  # or it would download one
Settings.embed_model = MockEmbedding(embed_dim=4)
Settings.llm = OpenAILike(
    model="tiny",
    api_base=f"{url}/v1",
    api_key=key,
    is_chat_model=True,
    max_tokens=30,
    temperature=0,
    http_client=http,
)
index = VectorStoreIndex([Document(text="\n\n".join(chunks))])

text = str(index.as_query_engine().query(question))
assert "".join(index.as_query_engine(streaming=True).query(question).response_gen) == text != ""
for mode in ("context", "condense_plus_context"):
    assert str(index.as_chat_engine(chat_mode=mode).chat(question))
