"""LangChain's own RAG prompts, unmodified. Prints the id of each answer's audit record."""

import sys

from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_classic.chains.question_answering.stuff_prompt import CHAT_PROMPT, PROMPT
from langchain_core.documents import Document
from langchain_openai import ChatOpenAI
from openai import BadRequestError

url, key, question, *chunks = sys.argv[1:]
model = ChatOpenAI(model="tiny", base_url=f"{url}/v1", api_key=key, max_tokens=30, stream_usage=True)
given = {"question": question, "context": [Document(chunk) for chunk in chunks]}

for prompt in (CHAT_PROMPT, PROMPT):
    chain = create_stuff_documents_chain(model, prompt)
    text = chain.invoke(given)
    assert "".join(chain.stream(given)) == text != ""
    message = (prompt | model).invoke({"question": question, "context": "\n\n".join(chunks)})
    assert message.content == text and message.usage_metadata["input_tokens"] > 0
    print(message.response_metadata["id"])

print(model.invoke(question, extra_body={"documents": ["\n\n".join(chunks)]}).response_metadata["id"])

schema = {"title": "Fare", "description": "A fare", "type": "object", "properties": {}}
for unverifiable in (model.with_structured_output(schema), model.bind_tools([schema])):
    try:
        unverifiable.invoke(question)
    except BadRequestError as error:
        assert "does not support" in error.message
    else:
        raise AssertionError("it was answered")
