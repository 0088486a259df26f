"""Scores the router on questions as lawyers type them, and on Acts that do not exist."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from legalrag_engine.results.route import Route
from legalrag_engine.routing import Router

FOLDER = Path(__file__).parent / "data"
Row = dict[str, Any]


def questions(split: str) -> Iterator[Row]:
    names: dict[str, str] = {}
    language = ""
    for line in (FOLDER / f"routing-{split}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            name, names[name] = line[1:].split()
        elif line.startswith("["):
            language = line.strip("[]")
        elif "=>" in line and not line.startswith("#"):
            turns, _, label = line.partition(" => ")
            *context, query = turns.split(" >> ")
            words = label.split()
            starts = [at for at, word in enumerate(words) if word.partition("#")[0] in names]
            cited = [
                " ".join(words[a:b]).partition("#") for a, b in zip(starts, [*starts[1:], None], strict=False)
            ]
            expected = {(names[name], article or None) for name, _, article in cited}
            yield {
                "language": language,
                "query": query,
                "context": context,
                "cites": expected,
                "asks": label == "?",
            }


def outcome(row: Row, route: Route) -> str:
    bound = {(citation.instrument, citation.article) for citation in route.citations}
    if bound - row["cites"] - {(instrument, None) for instrument, _ in row["cites"]}:
        return "wrong_binding"
    if route.status == "ambiguous":
        return "right" if row["asks"] else "needless_question"
    return "right" if row["cites"] <= bound and not route.refused and not row["asks"] else "missed"


def score_questions(router: Router, split: str) -> tuple[list[Row], list[Row]]:
    counts: dict[str, Counter[str]] = {}
    errors = []
    for row in questions(split):
        route = router.route(row["query"], context=row["context"])
        result = outcome(row, route)
        counts.setdefault(row["language"], Counter())[result] += 1
        if result != "right":
            errors.append({"outcome": result, "query": row["query"], "message": route.message})
    kinds = ("right", "needless_question", "missed", "wrong_binding")
    table = [
        {"part": "questions", "language": language, "n": counted.total()}
        | {kind: counted[kind] for kind in kinds}
        for language, counted in counts.items()
    ]
    return table, errors


def invented_citations(router: Router, count: int) -> Iterator[str]:
    """Real titles with a word or the year changed, and numbers that were never issued."""
    draw = random.Random(0)
    titles = [title for i in router.corpus.instruments() if i.kind == "ukpga" for title in i.titles.values()]
    acts = sorted(title for title in titles if title[-9:-4] == " Act " and title[-4:].isdigit())
    acts = [title for title in acts if title.count(" Act") == 1]  # the others name a real Act inside
    words = ["Lunar", "Hovercraft Safety", "Digital Nomad", "Submarine", "Quantum"]
    codes = ["Código de Comercio", "Código Civil", "Ley General Tributaria", "Codice civile", "Code pénal"]
    tails = ["Lunar", "Submarino", "de Atlantis"]
    for _ in range(count):
        act, word, number = draw.choice(acts), draw.choice(words), draw.randint(1, 40)
        citation = draw.choice(
            [
                f"section {number} of the {word} {act}",
                f"section {number} of the {word} {act}".lower(),
                f"{word} {act}, s. {number}",
                f"What does the {act[:-9]} ({word}) {act[-8:]} require?",
                f"s. {number} {act[:-4]}{2080 + number % 10}",
                f"section {number} of the {act} ({word}) Regulations 2024",
                f"art. {number} del {draw.choice(codes)} {draw.choice(tails)}",
                f"art. {number} de la Ley {900 + number}/{draw.randint(1980, 2025)}",
                f"art. {number} de la Ley de {draw.choice(['Navegación Lunar', 'Derechos de los Robots'])}",
                f"art. {number} del d.lgs. {9000 + number}/{draw.randint(1990, 2025)}",
                f"Article {number} of Regulation (EU) 2023/{9000 + number}",
                f"article {number} du code de la navigation lunaire",
            ]
        )
        yield citation


def score_invented(router: Router, count: int) -> tuple[list[Row], list[Row]]:
    bound = [query for query in invented_citations(router, count) if router.route(query).citations]
    errors = [{"outcome": "invented_bound", "query": query} for query in bound]
    return [{"part": "invented", "n": count, "bound": len(bound)}], errors
