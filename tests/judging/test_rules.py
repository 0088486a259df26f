import unicodedata

import pytest
from msgspec.structs import replace

from legalrag_engine.results.document import Document
from tests.judging.samples import CONTRACT, FAROS, HARBOUR, LANTERN, MULINI, PHARES

REJECTED = [
    (FAROS, "El torrero deberá comunicar toda avería en el plazo de seis meses.", "wrong_figure"),
    (FAROS, "El torrero deberá comunicar toda avería en el plazo de tres años.", "wrong_figure"),
    (FAROS, "La reclamación se presentará dentro de treinta días naturales.", "wrong_figure"),
    (
        FAROS,
        "El torrero podrá comunicar toda avería a la capitanía en el plazo de tres meses.",
        "contradicted",
    ),
    (FAROS, "La multa no podrá ser inferior a 1.500,50 euros.", "contradicted"),
    (FAROS, "El torrero no responde de los daños causados por la niebla.", "dropped_exception"),
    (FAROS, "El texto dice: «podrá ser superior a 1.500,50 euros».", "misquoted"),
    (FAROS, "La STS 123/2019 confirma el plazo de tres meses.", "unknown_citation"),
    (FAROS, "Según el artículo 42 del Código Civil, el plazo es de tres meses.", "unknown_citation"),
    (FAROS, "La fuente no indica el plazo para comunicar una avería.", "contradicted"),
    (
        HARBOUR,
        "Compensation for a lost mooring is the higher of £4,500 and 20% of the value.",
        "contradicted",
    ),
    (HARBOUR, "Compensation is the lower of €4,500 and 20% of the value of the vessel.", "wrong_figure"),
    (
        HARBOUR,
        "The warden must give written notice within ten working days, unless it is waived.",
        "wrong_figure",
    ),
    (HARBOUR, "An appeal against a decision of the tribunal must be lodged within 3 months.", "wrong_figure"),
    (HARBOUR, "An appeal must be lodged within 40 days.", "wrong_figure"),
    (HARBOUR, "The warden must publish the list of moorings on 1 April each year.", "wrong_figure"),
    (HARBOUR, "The warden must give the owner written notice within ten calendar days.", "dropped_exception"),
    (HARBOUR, "The warden must not publish the list of moorings on 1 March each year.", "contradicted"),
    (HARBOUR, "Section 40 provides that an appeal must be lodged within six weeks.", "unknown_citation"),
    (HARBOUR, "Under section 12 of the Housing Act 2031, an appeal takes six weeks.", "unknown_citation"),
    (HARBOUR, "Under section 12(9), an appeal must be lodged within six weeks.", "unknown_citation"),
    (HARBOUR, "Under section 12(1)(z), the period is 3 months.", "unknown_citation"),
    (HARBOUR, "Under section 12(1), an appeal must be lodged within six weeks.", "wrong_figure"),
    (HARBOUR, "It says “an appeal against a ruling of the tribunal”.", "misquoted"),
    (HARBOUR, "It says that a “person may sell fuel on the quay”.", "misquoted"),
    (HARBOUR, "As we discussed earlier, an appeal must be lodged within six weeks.", "invented_history"),
    (HARBOUR, "The source does not say who must publish the list of moorings.", "contradicted"),
    (MULINI, "La societa' può pesare il grano entro otto giorni dalla consegna.", "contradicted"),
    (MULINI, "La pena e' diminuita di un terzo se il fatto e' commesso di notte.", "contradicted"),
    (MULINI, "La pena e' aumentata di un terzo", "dropped_exception"),
    (MULINI, "Chi bara è punito con la reclusione da sei mesi a tre anni.", "wrong_figure"),
    (PHARES, "Le gardien doit signaler toute panne dans un délai de quatre-vingts jours.", "wrong_figure"),
    (PHARES, "Le gardien peut quitter le phare pendant une tempête.", "contradicted"),
    (CONTRACT, "Article 3 says that the tenant keeps no animal in the flat.", "unknown_citation"),
]
LEFT_TO_THE_MODEL = [
    (FAROS, "A claim must be filed within 30 days."),
    (FAROS, "The fine cannot exceed €1,500.50."),
    (FAROS, "Según el art. 42.1 CdF, las averías han de comunicarse en 3 meses."),
    (FAROS, "La multa será como máximo de 1.500,50 euros."),
    (HARBOUR, "A complaint about a mooring must be brought within three months."),
    (HARBOUR, "Under s. 12(1)(a), the period is 3 months."),
    (HARBOUR, "You have 42 days to appeal."),
    (HARBOUR, "A person may sell fuel on the quay only with a licence under section 40."),
    (HARBOUR, "The list comes out on March 1st."),
    (HARBOUR, "The cap is twenty per cent of the vessel's value, or 4500 pounds if that is less."),
    (HARBOUR, "As a rule, the warden must give the owner written notice within ten days."),
    (MULINI, "La societa' ha l'obbligo di pesare il grano entro 8 giorni, senz'altro."),
    (MULINI, "La multa va da 103 a 1.032 euro."),
    (PHARES, "The keeper has 90 days, and the fine is EUR 75,000."),
    # Word for word, but without what governs it.
    (HARBOUR, "Such other period as the harbour tribunal thinks fair."),
    (LANTERN, "A keeper must light the lantern at dusk."),
]
NEUTRAL = [
    "I hope this helps.",
    "Here are the main points:",
    "En resumen:",
    "---",
    "The source does not say whether dogs are allowed on board.",
    "The price of diesel is not mentioned in the sources.",
    "I'm sorry, but the text contains no information about fishing.",
]
NOT_NEUTRAL = [
    "Yes.",
    "No.",
    "42",
    "12.",
    "The law says so.",
    "The answer is section 12.",
    "In summary, the contract is void.",
    "The contract is void for the following reasons:",
    "The Act does not provide a remedy.",
    "Owners shall not use any information for other purposes.",
    "The source does not say so, but dogs are banned.",
    "The source does not mention dogs; they are banned.",
    "The source does not mention dogs and you must leave them ashore.",
    "Dogs are banned, although this is not stated in the source.",
    "Verdict: ENTAILMENT.",
    "狗是被禁止的。",
]


@pytest.mark.parametrize(("source", "text", "reason"), REJECTED)
def test_rejected(ruling, source, text, reason):
    assert ruling(text, source) == reason


@pytest.mark.parametrize(("source", "text"), LEFT_TO_THE_MODEL)
def test_neither_rejected_nor_passed(ruling, source, text):
    assert ruling(text, source) is None


@pytest.mark.parametrize("text", NEUTRAL)
def test_claims_nothing(ruling, text):
    assert ruling(text) == "NEUTRAL"


@pytest.mark.parametrize("text", NOT_NEUTRAL)
def test_a_claim_does_not_pass_as_neutral(ruling, text):
    assert ruling(text) not in ("NEUTRAL", "ENTAILMENT")


def test_a_whole_clause_passes_only_under_its_own_provision(ruling):
    words = "An appeal against a decision of the tribunal must be lodged within six weeks."
    assert ruling(words, LANTERN, HARBOUR) == "ENTAILMENT"
    assert ruling(f"Section 12 of the Harbour Act 2031 says: “{words}”", LANTERN, HARBOUR) == "ENTAILMENT"
    assert ruling(f"Section 7 of the Lantern Act 2029 says: “{words}”", LANTERN, HARBOUR) == "misquoted"
    assert ruling(words, LANTERN, HARBOUR, previous=("Section 7 provides as follows.",)) == "wrong_figure"
    assert ruling("Under Article 2, the tenant keeps no animal in the flat.", CONTRACT) == "ENTAILMENT"
    assert ruling("Under Article 1, the tenant keeps no animal in the flat.", CONTRACT) is None


def test_a_list_item_passes_after_its_lead_in(ruling):
    _, lead_in, first, second, *_ = HARBOUR.text.splitlines()
    assert ruling(lead_in) == "ENTAILMENT"
    assert ruling(second, previous=(lead_in, first)) == "ENTAILMENT"


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("I was dismissed on 3 March. Can I complain?", "You were dismissed on 3 March.", "NEUTRAL"),
        ("I was dismissed on 3 March. Can I complain?", "You were dismissed on 4 March.", "wrong_figure"),
        ("I was dismissed on 3 March. Can I complain?", "You were not dismissed on 3 March.", "wrong_figure"),
        ("I was refused on 9 May. What now?", "As you were refused on 9 May, you have three months.", None),
        ("The warden said “go away”. What now?", "The warden told you “go away”.", None),
        ("Is the limit for an appeal nine weeks?", "The limit for an appeal is nine weeks.", "wrong_figure"),
        ("I have nine weeks to appeal. Right?", "You have nine weeks to appeal.", "wrong_figure"),
        ("Is the limit for an appeal nine weeks?", "No, it is not nine weeks but six weeks.", None),
        ("Is the limit for an appeal nine weeks?", "No, the limit for an appeal is not nine weeks.", None),
        ("What is the time limit in section 12 of the Tides Act?", "The sources do not say.", "contradicted"),
        ("Am I entitled to a refund?", "You are entitled to a refund.", None),
    ],
)
def test_the_question_gives_facts_but_no_law(ruling, question, text, expected):
    assert ruling(text, question=question) == expected


def test_a_source_without_a_name_is_what_the_question_calls_it(ruling):
    source = Document(id="a.txt", title="a", text=LANTERN.text)
    text = "Under section 7 of the Lantern Act 2029, keepers light lanterns."
    assert ruling(text, source, question="What does section 7 of the Lantern Act 2029 say?") is None
    assert ruling(text, source, question="Who lights the lantern?") == "unknown_citation"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I apologize for the confusion.", "mentions_correction"),
        ("The corrected answer is six weeks.", "mentions_correction"),
        ("In short, an appeal must be lodged within six weeks.", "repeated"),
        ("El recurso se debe presentar en el plazo de seis semanas.", "changed_language"),
    ],
)
def test_a_correction_leaves_no_trace(ruling, text, reason):
    previous = ("An appeal against the decision must be lodged with the tribunal within six weeks.",)
    assert ruling(text, previous=previous, after_correction=True) == reason


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’").replace("torrero", "torre\u00adro"),
    ],
)
def test_a_source_reads_the_same_however_it_was_saved(ruling, saved):
    for source, text, *reason in (*REJECTED, *LEFT_TO_THE_MODEL):
        assert ruling(text, replace(source, text=saved(source.text))) == (reason[0] if reason else None), text


@pytest.mark.parametrize(
    "opening",
    [
        "Lantern Act 2029, section 17A\n",
        "Section 17A of the Lantern Act 2029: ",
        "# Lantern Act 2029\n## Section 17A\n",
    ],
)
def test_a_source_may_name_itself_in_its_text(ruling, opening):
    source = Document(text=opening + LANTERN.text)
    assert ruling("Under section 17A of the Lantern Act 2029, keepers light lanterns.", source) is None
    assert (
        ruling("Under section 17A of the Harbour Act 2029, keepers light lanterns.", source)
        == "unknown_citation"
    )
    assert (
        ruling("Under section 17 of the Lantern Act 2029, keepers light lanterns.", source)
        == "unknown_citation"
    )


def test_a_file_name_does_not_name_a_statute(ruling):
    source = Document(id="cdc42.txt", title="cdc42", text=FAROS.text)
    text = "El artículo 42.1 del Código de Faros establece que las averías se comunican."
    assert ruling(text, source, question="¿Qué dice el art. 42 del Código de Faros?") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes, the warden must publish the list of moorings.", None),
        ("No, the warden must publish the list of moorings.", "contradicted"),
        ("No, the warden must publish the list of moorings only once a year.", None),
    ],
)
def test_a_yes_or_no_must_agree_with_what_follows(ruling, text, expected):
    assert ruling(text, question="Must the warden publish the list of moorings?") == expected


def test_a_yes_cannot_open_a_prohibition(ruling):
    text, question = (
        "no person may sell fuel on the quay without a licence.",
        "May a person sell fuel on the quay?",
    )
    assert ruling(f"Yes, {text}", question=question) == "contradicted"
    assert ruling(f"No, {text}", question=question) is None


@pytest.mark.parametrize(
    ("joiner", "text", "expected"),
    [
        ("and", "A keeper commits an offence if he leaves the tower at night.", "dropped_exception"),
        ("or", "A keeper commits an offence if he leaves the tower at night.", None),
        ("and", "A keeper commits an offence only if he leaves the tower at night.", None),
        (
            "and",
            "A keeper commits an offence if he leaves the tower at night and a ship is then wrecked.",
            None,
        ),
    ],
)
def test_one_of_several_conditions_is_not_enough(ruling, joiner, text, expected):
    law = (
        f"A keeper commits an offence if—\n(a) he leaves the tower at night, {joiner}\n(b) a ship is wrecked."
    )
    assert ruling(text, Document(text=law)) == expected


@pytest.mark.parametrize(
    ("question", "opening", "expected"),
    [
        ("is lost property kept for a year?", "Yes", "contradicted"),
        ("is lost property kept for a year?", "No", None),
        ("is lost property kept for 3 months?", "Yes", None),
        ("Can I collect lost property after a month?", "Yes", None),
    ],
)
def test_a_yes_cannot_stand_before_another_figure(ruling, question, opening, expected):
    law = Document(text="The operator must keep lost property for three months.")
    assert ruling(f"{opening}, lost property is kept for three months.", law, question=question) == expected


def test_a_yes_is_checked_before_a_clause_word_for_word_too(ruling):
    rule = "the operator must keep lost property for three months."
    assert (
        ruling(f"Yes, {rule}", Document(text=rule), question="Is lost property kept for a year?")
        == "contradicted"
    )
