import pytest

LAW = "BOE-A-2000-1"


@pytest.fixture
def edition(tmp_path):
    def write(name, day, articles, header=""):
        front = f'identifier: "{LAW}"\ncountry: "es"\npublication_date: "2000-01-01"\n'
        front += f'last_updated: "{day}"\n{header}'
        body = "".join(f"##### Artículo {number}.\n\n{text}\n\n" for number, text in articles.items())
        (tmp_path / name).write_text(f"---\n{front}\n---\n{body}")
        return tmp_path / name

    return write


def test_consecutive_editions_leave_no_gap(edition, corpus_of):
    corpus = corpus_of(
        edition("001_2010-01-01.md", "2010-01-01", {1: "Tres días.", 2: "Igual.", 4: "Nuevo."}),
        edition("000_2000-01-01.md", "2000-01-01", {1: "Seis días.", 2: "Igual.", 3: "Viejo."}),
    )
    periods = [(v.text, v.in_force_from, v.in_force_to) for v in corpus.versions(LAW, "1")]
    assert periods == [("Seis días.", "2000-01-01", "2010-01-01"), ("Tres días.", "2010-01-01", None)]
    assert [(v.in_force_from, v.current_to) for v in corpus.versions(LAW, "2")] == [
        ("2000-01-01", "2010-01-01")
    ]
    assert [corpus.find(LAW, n, "2005-01-01").outcome for n in "34"] == ["in_force", "not_yet_in_force"]
    assert [corpus.find(LAW, n).outcome for n in "34"] == ["repealed", "in_force"]


def test_between_unrelated_copies_changed_wording_is_not_held(edition, corpus_of):
    corpus = corpus_of(
        edition("old.md", "2000-01-01", {1: "Multa de 1.000 euros.", 2: "Igual."}),
        edition("new.md", "2010-01-01", {1: "Multa de 1,000 euros.", 2: "Igual."}),
    )
    assert [corpus.find(LAW, n, "2005-01-01").outcome for n in "12"] == ["not_held", "in_force"]


@pytest.mark.parametrize(
    ("header", "end"), [('repeal_date: "2015-01-01"', "2015-01-01"), ('status: "repealed"', "2010-01-02")]
)
def test_no_version_outlives_its_instrument(edition, corpus_of, header, end):
    corpus = corpus_of(edition("law.md", "2010-01-01", {1: "Texto."}, header))
    assert [version.in_force_to for version in corpus.provisions()] == [end]
    assert [corpus.find(LAW, "1", day).outcome for day in ("2010-01-01", None)] == ["in_force", "repealed"]


def test_a_catalogue_repeals_a_copy_that_does_not_know(edition, write_rows, corpus_of):
    corpus_of(edition("law.md", "2010-01-01", {1: "Texto."}))
    corpus = corpus_of(write_rows("catalogue.jsonl", {"id": LAW, "repeal_date": "2015-01-01"}))
    assert corpus.find(LAW, "1").outcome == "repealed"


def test_current_to_vouches_only_for_the_latest_text(edition, samples, corpus_of):
    corpus = corpus_of(
        edition("law.md", "2010-01-01", {1: "Texto."}), samples / "formex.xml", current_to="2024-05-05"
    )
    assert corpus.find(LAW, "1").version.current_to == "2024-05-05"
    assert corpus.find("32003R9999", "1").version.current_to == "2003-03-04"


def test_two_undated_wordings_of_one_article_are_both_withheld(edition, corpus_of):
    corpus = corpus_of(edition("law.md", "2010-01-01", {1: "Uno.", 2: "Seis días.", "2º": "Tres días."}))
    version = corpus.find(LAW, "2").version
    assert (version.text, version.notes) == (None, "Seis días.\nTres días.")
    assert [version.article for version in corpus.provisions()] == ["1"]


def test_versions_from_several_files_are_ordered_by_date(write_rows, corpus_of):
    row = {"instrument": "act", "article": "1"}
    corpus_of(write_rows("new.jsonl", row | {"text": "New.", "in_force_from": "2010-01-01"}))
    corpus = corpus_of(write_rows("old.jsonl", row | {"text": "Old.", "in_force_from": "2000-01-01"}))
    assert [corpus.find("act", "1", day).version.text for day in ("2005-01-01", None)] == ["Old.", "New."]
