"""Speed of the sentence scanner: pytest bench/test_scanner_speed.py"""

from legalrag_engine._native import SentenceScanner, split_sentences

TEXT = (
    "Según el art. 7.1 b) de la Ley 3/2031, el plazo es de **tres meses**. ¿Puede ampliarse? Sí, si:\n"
    "- the tribunal thinks it “just and equitable.”\n"
    "- lo prevede l'art. 12 c.c. La norma è chiara.\n\n"
    "| Texte | Amende |\n|---|---|\n| L. 12-3 | 1.000,50 € |\n\n"
) * 400
DATA = TEXT.encode()
TOKENS = [DATA[i : i + 4] for i in range(0, 4000, 4)]


def test_a_thousand_tokens(benchmark):
    def stream():
        scanner = SentenceScanner()
        return sum(len(scanner.feed(token)) for token in TOKENS)

    assert benchmark(stream) > 100


def test_a_whole_text_of_100_kb(benchmark):
    assert len(benchmark(split_sentences, TEXT)) == 9 * 400
