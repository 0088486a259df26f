"""A real generator and the default judge, on real statutes, through the server and the command line."""

import json
import tarfile

import httpx
import pytest

from legalrag_engine import Corpus
from legalrag_engine.law.build import build_corpus
from tests.serving import legalrag, served

CODE_OF_COMMERCE, TAX_ACT, WORKERS_STATUTE = "BOE-A-1885-6627", "BOE-A-2003-23186", "BOE-A-2015-11430"


@pytest.fixture(scope="module")
def corpus(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    wanted = (CODE_OF_COMMERCE, TAX_ACT, WORKERS_STATUTE, "ukpga-2010-15")
    for name in ("es-markdown", "uk-clml"):
        with tarfile.open(shared_data / "law" / "core" / f"{name}.tar.xz") as archive:
            members = [member for member in archive if any(part in member.name for part in wanted)]
            archive.extractall(folder / "files", members, filter="data")
    build_corpus(folder / "files", folder / "corpus")
    return Corpus.open(folder / "corpus")


@pytest.fixture(scope="module")
def url(corpus):
    flags = ["--model-path", "HuggingFaceTB/SmolLM2-135M-Instruct", "--corpus", corpus.directory]
    with served(corpus.directory.with_name("log"), *flags, "--max-tokens", 80, "--judge-timeout", 300) as (
        url,
        _,
    ):
        yield url


def chat(url, question):
    body = {"messages": [{"role": "user", "content": question}]}
    return (
        httpx.post(f"{url}/v1/chat/completions", json=body, timeout=600).raise_for_status().json()["legalrag"]
    )


def part(corpus, *path):
    provision = corpus.find(CODE_OF_COMMERCE, "42").version
    found = provision.part(path)
    return provision.text[found.start : found.end]


def test_the_exact_text_of_a_letter_is_quoted_with_no_model(url, corpus):
    answer = chat(url, "Reproduce the exact text of Art. 42.1, letra b) of the Código de Comercio.")
    (sentence,) = answer["sentences"]
    assert sentence["status"] == "quoted" and sentence["text"] in part(corpus, "1", "b")
    assert "destituir" in answer["text"] and answer["usage"]["prompt_tokens"] == 0


def test_a_letter_asked_for_as_an_apartado_is_answered_from_that_letter(url, corpus):
    answer = chat(url, "¿Qué establece el apartado c) del Artículo 42 del Código de Comercio?")
    (source,) = answer["sources"]
    assert (source["instrument"], answer["route"]["citations"][0]["path"]) == (CODE_OF_COMMERCE, ["1", "c"])
    assert part(corpus, "1", "c") in source["text"] and part(corpus, "1", "b") not in source["text"]
    assert any(sentence["evidence"] for sentence in answer["sentences"])
    assert {sentence["status"] for sentence in answer["sentences"]} <= {"verified", "quoted"}


def test_an_apartado_that_does_not_exist_is_refused_with_those_that_do(url):
    answer = chat(url, "¿Qué establece el apartado 8 del Artículo 42 del Código de Comercio?")
    assert (answer["route"]["status"], answer["sentences"]) == ("provision_not_found", [])
    assert "1 a 6" in answer["text"]


def test_ask_answers_from_a_source_file_with_evidence_that_points_into_it(url, corpus, tmp_path):
    text = corpus.find("ukpga/2010/15", "123").version.text
    (tmp_path / "time limits.txt").write_text(text)
    question = "What is the time limit for bringing proceedings on a complaint?"
    result = legalrag("ask", question, "--source", tmp_path / "time limits.txt", "--url", url, "--json")

    sentences = json.loads(result.stdout)["sentences"]
    evidence = [span for sentence in sentences for span in sentence["evidence"]]
    assert evidence and all(text[span["start"] : span["end"]] == span["text"] for span in evidence)
    assert {sentence["status"] for sentence in sentences} <= {"verified", "quoted"}
