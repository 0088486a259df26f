"""Fictional provisions."""

from pathlib import Path

from legalrag_engine.results.document import Document

FIRST_RELEASE = Path(__file__).with_name("first-release.safetensors")  # a calibration fitted with it
HARBOUR = Document(
    id="harbour",
    title="Harbour Act 2031, s. 12",
    article="12",
    text="""Mooring disputes
(1) A complaint about a mooring may not be brought after the end of—
(a) the period of 3 months starting with the date of the refusal, or
(b) such other period as the harbour tribunal thinks fair.
(2) The warden must give the owner written notice within ten calendar days, unless the owner has waived it.
(3) Compensation for a lost mooring is the lower of £4,500 and 20% of the value of the vessel.
(4) An appeal against a decision of the tribunal must be lodged within six weeks.
(5) No person may sell fuel on the quay without a licence under section 40.
(6) The warden must publish the list of moorings on 1 March each year.""",
)
LANTERN = Document(
    id="lantern",
    title="Lantern Act 2029, s. 7",
    article="7",
    text="A keeper must light the lantern at dusk. However, the keeper need not light it during a blackout.",
)
FAROS = Document(
    id="faros",
    title="Código de Faros, art. 42",
    article="42",
    text="""1. El torrero deberá comunicar toda avería a la capitanía en el plazo de tres meses.
2. La reclamación se presentará dentro de los treinta días hábiles siguientes a la notificación.
3. La multa no podrá ser superior a 1.500,50 euros.
4. El torrero no responde de los daños causados por la niebla, salvo que haya apagado el faro.""",
)
MULINI = Document(
    id="mulini",
    title="Codice dei mulini, art. 9",
    article="9",
    text="""La societa' che gestisce il mulino deve pesare il grano entro otto giorni dalla consegna.
Chi bara e' punito con la reclusione da sei mesi a due anni e con la multa da euro 103 a euro 1.032.
La pena e' aumentata di un terzo se il fatto e' commesso di notte.""",
)
PHARES = Document(
    id="phares",
    title="Code des phares, article 5",
    article="5",
    text="""Le gardien doit signaler toute panne au préfet dans un délai de quatre-vingt-dix jours.
Le gardien ne peut pas quitter le phare pendant une tempête.
L'amende est de 75 000 euros.""",
)
CONTRACT = Document(
    id="lease.txt",
    title="lease",
    text="""Article 1. Rent
The tenant pays the rent on the first day of each month.
Article 2. Pets
The tenant keeps no animal in the flat.""",
)
