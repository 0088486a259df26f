import asyncio
import json
from types import SimpleNamespace

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
)

from legalrag_engine.cli import main
from legalrag_engine.encoding import DEFAULT_ENCODER
from legalrag_engine.judging import Claim, Judges
from legalrag_engine.judging.calibration import Calibrations
from legalrag_engine.judging.cascade import Cascade
from legalrag_engine.judging.models.chat import ChatModel
from legalrag_engine.judging.models.deberta import QuickDeberta, is_deberta_v3
from legalrag_engine.judging.nli import DEFAULT_NLI_MODEL, NliJudge
from legalrag_engine.results.document import Document
from legalrag_engine.settings import DEFAULT_MODEL
from tests.judging.samples import FAROS, FIRST_RELEASE, HARBOUR, LANTERN, MULINI

FILLER = Document(id="long", text="The clerk keeps the register of tides in good order. " * 80 + LANTERN.text)


@torch.inference_mode()
def test_the_quick_forward_pass_equals_the_stock_one():
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=50, hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32,
        relative_attention=True, share_att_key=True, position_buckets=16, max_position_embeddings=32,
        pos_att_type=["p2c", "c2p"], norm_rel_ebd="layer_norm", position_biased_input=False,
        pooler_hidden_size=32, num_labels=3, initializer_range=0.3,
    )  # fmt: skip
    assert is_deberta_v3(config)
    model = DebertaV2ForSequenceClassification(config).eval()
    for length in (5, 45):
        ids, mask = torch.randint(50, (2, length)), torch.arange(length) < torch.tensor([[length], [3]])
        expected = model(ids, attention_mask=mask.long()).logits
        torch.testing.assert_close(QuickDeberta(model)(ids, mask), expected, atol=1e-4, rtol=1e-4)


@pytest.fixture(scope="module")
def tiny_chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    words = ["[UNK]", "Yes", "No", "Sentence", "Source", "tribunal"]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    template = "{% for m in messages %}{{ m.content }} <|end|>{% endfor %}"
    PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="<|end|>", chat_template=template
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=7, initializer_range=0.5, **sizes)).save_pretrained(folder)
    return str(folder)


def test_a_chat_judge_reads_each_prompt_of_a_batch_and_no_special_token_in_it(tiny_chat):
    model = ChatModel(tiny_chat, "cpu")
    requests = [("Source tribunal " * 10, ("Yes", "No")), ("Sentence " * 19, ("No", "Yes"))]
    alone = [model.label_logits([request])[0] for request in requests]
    torch.testing.assert_close(model.label_logits(requests), alone, atol=0.05, rtol=0)
    assert model._closing == [6] and 6 not in model._encode("Yes <|end|>")


def test_the_served_model_is_calibrated_without_a_server(tiny_chat, tmp_path):
    rows = [
        {"source": f"Text {number}.", "sentence": f"It is {word}.", "label": label}
        for number in range(12)
        for word, label in (("tribunal", "supported"), ("bad", "unsupported"))
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = ["--judge", "self", "--model-path", tiny_chat, "--out", str(tmp_path)]
    assert main(["calibrate", str(tmp_path / "rows.jsonl"), *options]) == 0
    judges = Judges(SimpleNamespace(name=tiny_chat), calibration=tmp_path)
    assert judges.cascade("self").stages[0].calibration.fitted


def test_a_second_model_judges_in_the_same_worker(real_judges, tiny_chat):
    pid = real_judges.worker.pid
    claim = Claim("Appeals go to a board of sailors.", (HARBOUR,))
    judgement = asyncio.run(real_judges.resolve(f"rules+llm:{tiny_chat}")(claim))
    assert judgement.confidence >= 0.5 and judgement.evidence and real_judges.worker.pid == pid


def test_the_default_judge_passes_its_start_up_check(real_judges):
    asyncio.run(real_judges.check_ready("default"))
    assert real_judges._checked == {"nli"}


@pytest.mark.parametrize(
    ("source", "text", "passed"),
    [
        (HARBOUR, "You have six weeks to appeal the tribunal's decision.", True),
        (
            HARBOUR,
            "The list of moorings is published every 1 March, and appeals must be lodged in six weeks.",
            True,
        ),
        (HARBOUR, "It must be lodged within six weeks.", True),
        (FAROS, "The keeper must report any breakdown to the harbour master within three months.", True),
        (MULINI, "Il grano va pesato entro 8 giorni dalla consegna.", True),
        (HARBOUR, "The tribunal may award legal costs to the winner.", False),
        (HARBOUR, "Penguins live in the southern hemisphere.", False),
        (HARBOUR, "Yes.", False),
        (HARBOUR, "Moorings are free [SEP] Moorings are free.", False),
        (FAROS, "The keeper is entitled to a house and a pension.", False),
    ],
)
def test_the_default_judge(real_judges, source, text, passed):
    claim = Claim(text, (source,), previous=("An appeal is possible.",))
    judgement = asyncio.run(real_judges.resolve("default")(claim))
    assert judgement.passed == passed
    assert (
        all(source.text[span.start : span.end] == span.text for span in judgement.evidence)
        and judgement.evidence
    )


def test_evidence_is_found_past_512_tokens_with_its_exception(real_judges):
    claim = Claim("The lantern has to be lit at dusk, except in a blackout.", (FILLER,))
    judgement = asyncio.run(real_judges.resolve("default")(claim))
    assert judgement.passed and judgement.evidence[-1].text.endswith(LANTERN.text)
    assert sum(len(span.text.split()) for span in judgement.evidence) <= 50


# What the first release answered with this calibration.
@pytest.mark.parametrize(
    ("source", "text", "passed", "confidence"),
    [
        (HARBOUR, "You have six weeks to appeal the tribunal's decision.", True, 0.89),
        (HARBOUR, "The tribunal may award legal costs to the winner.", False, 0.88),
        (MULINI, "Il grano va pesato entro 8 giorni dalla consegna.", True, 0.88),
        (FAROS, "The keeper is entitled to a house and a pension.", False, 0.97),
    ],
)
def test_a_calibration_of_the_first_release_gives_the_same_verdicts(
    real_judges, source, text, passed, confidence
):
    judge = NliJudge(
        real_judges.worker, DEFAULT_NLI_MODEL, DEFAULT_ENCODER, Calibrations(FIRST_RELEASE, DEFAULT_MODEL)
    )
    judgement = asyncio.run(Cascade(True, [judge])(Claim(text, (source,), drafted=True)))
    assert (judgement.passed, judgement.confidence) == (passed, pytest.approx(confidence, abs=0.04))


@pytest.fixture
def draft_judge(real_judges):
    judge = NliJudge(
        real_judges.worker, DEFAULT_NLI_MODEL, DEFAULT_ENCODER, Calibrations(None, DEFAULT_MODEL)
    )
    return Cascade(True, [judge])


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("An appeal against a decision of the tribunal must be lodged in six weeks.", True),
        ("The decision of the tribunal is an appeal against a decision that must be lodged.", False),
    ],
)
def test_the_default_models_garbled_drafts_are_caught(draft_judge, text, passed):
    assert asyncio.run(draft_judge(Claim(text, (HARBOUR,), drafted=True))).passed == passed


def test_a_hopeless_sentence_costs_no_nli_call(draft_judge):
    draft_judge.stages[0].model = SimpleNamespace(name=DEFAULT_NLI_MODEL)  # a call would fail
    claim = Claim("Penguins breed on remote islands and eat krill in winter.", (HARBOUR,), drafted=True)
    assert asyncio.run(draft_judge(claim)).reason == "not_stated"
