"""Keep your own vector store: the router holds its search to the cited provision, and the engine answers.

python examples/own_vector_store.py
"""

import re
import zlib
from tempfile import TemporaryDirectory

import lancedb

from legalrag_engine import Engine, Router, StatuteFilter
from legalrag_engine.retrieval import StoreFields
from legalrag_engine.sample import sample_corpus

# Your store, with its own field names and codes. Each of these statutes has a section 4.
CHUNKS = [
    {"law": "FERRY", "section": "4", "body": "A claim for a refund must be made within 14 days."},
    {"law": "FERRY", "section": "3", "body": "The operator must keep lost property for three months."},
    {"law": "LIGHT", "section": "4", "body": "The time limit for an appeal is 21 days."},
]
FIELDS = StoreFields(
    instrument="law",
    article="section",
    instruments={"fictional/ferry-act": "FERRY", "fictional/lighthouse-act": "LIGHT"},
)
QUESTION = "What is the time limit in section 4 of the Ferry Act?"


def embed(text):
    """Stands in for your embedding model."""
    buckets = [zlib.crc32(word.encode()) % 256 for word in re.findall(r"\w+", text.lower())]
    return [float(buckets.count(bucket)) for bucket in range(256)]


if __name__ == "__main__":
    with sample_corpus() as corpus:
        route = Router(corpus).route(QUESTION)
    if route.status != "bound":
        raise SystemExit(route.message)  # the clarifying question, or the reason, for your user
    statute = StatuteFilter.from_route(route)

    with TemporaryDirectory() as folder:
        rows = [{**chunk, "vector": embed(chunk["body"])} for chunk in CHUNKS]
        search = lancedb.connect(folder).create_table("chunks", rows).search(embed(QUESTION))
        print("Nearest of all:", search.to_list()[0]["body"])
        hits = search.where(statute.to_lancedb(FIELDS), prefilter=True).to_list()
    hits = [hit for hit in hits if statute.admits(hit, FIELDS)]
    print("With the filter:", *(hit["body"] for hit in hits))

    documents = [{"title": route.citations[0].label, "text": hit["body"]} for hit in hits]
    with Engine(max_tokens=60) as engine:
        print(f"\n{engine.ask(QUESTION, documents).text}")
