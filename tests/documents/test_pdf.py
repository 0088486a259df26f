import pytest

from legalrag_engine.errors import InputError
from tests.office_files import SCAN, lines, pdf, shown


def test_a_sentence_runs_on_over_lines_pages_and_notes(read, notices):
    def page(number, *body):
        return shown("Private lease", y=800) + lines(*body) + shown(f"Page {number} of 2", 260, 40)

    first = page(
        1, "1.1 On termination the Tenant must repay the non-", "refundable sum to the Landlord within"
    )
    second = page(2, "30 days of the notice that brings about such termi-", "nation.", "1.2 Next clause.")
    file = pdf(first.replace("within", "in full within") + shown("1 Net of tax.", y=120, size=8), second)
    assert read(".pdf", file) == [
        "1.1 On termination the Tenant must repay the non-refundable sum to the Landlord in full within"
        " 30 days of the notice that brings about such termination.",
        "1.2 Next clause.",
        "1 Net of tax.",
        "Private lease",
    ]
    assert not notices


def test_a_heading_at_the_top_of_each_page_is_no_running_head(read):
    pages = [shown(f"Article {number}", y=790) + lines("Text.") for number in (1, 2, 3)]
    assert read(".pdf", pdf(*pages)) == ["Article 1", "Text.", "Article 2", "Text.", "Article 3", "Text."]


def test_cells_and_raised_figures_do_not_join_into_a_number(read):
    row = shown("Flat", y=650) + shown("100", 200, 650) + shown("200", 300, 650)
    note = shown("Pay 500") + shown("1", 114, 704, 6) + shown(" now.", 118)
    item = shown("\\(a\\)", y=600) + shown("Item.", 130, 600)
    assert read(".pdf", pdf(note + row + item)) == ["Pay 500^1 now.", "Flat | 100 | 200", "(a) Item."]


def test_struck_words_are_left_out_and_underlined_ones_kept(read, notices):
    rules = "0.5 w 114 702.8 m 126 702.8 l S 132 698.5 m 144 698.5 l S"
    assert read(".pdf", pdf(shown("Pay in 30 60 days.") + rules)) == ["Pay in 60 days."]
    assert notices == ["struck-out characters were left out (2)"]


def test_a_page_on_its_side_and_a_watermark(read):
    turned = (
        "q 0 1 -1 0 800 0 cm " + shown("Flat 1", 72, 400) + shown("100", 200, 400) + shown("Shed", 72, 388)
    )
    draft = "q .7 .7 -.7 .7 0 0 cm " + shown("DRAFT", 400, 100, 60) + "Q "
    file = pdf(draft + lines("Pay it within"), draft + lines("a week."), turned + "Q")
    assert read(".pdf", file) == ["Pay it within a week.", "Flat 1 | 100", "Shed", "DRAFT"]


def test_a_filled_field_is_read(read):
    field = (
        "<< /Type /Annot /Subtype /Widget /FT /Tx /T (rent) /V (950) /F 4 /Rect [110 696 200 712]"
        " /DA (/F 10 Tf 0 g) >>"
    )
    form = "/AcroForm << /Fields [4 0 R] /DR << /Font << /F 3 0 R >> >> >>"
    file = pdf(shown("Rent:"), in_page="/Annots [4 0 R]", in_catalogue=form, more=[field])
    assert read(".pdf", file) == ["Rent: 950"]


def test_values_go_into_the_blanks_that_they_were_typed_on(read):
    form = lines("The deposit is ____________ euros.", "Notice: ____ days.") + shown("30", 124, 689)
    assert read(".pdf", pdf(form + shown("1500", 172, 701))) == [
        "The deposit is 1500 euros.",
        "Notice: 30 days.",
    ]


@pytest.mark.parametrize(
    ("top", "size"), [("Unit {}", 14), ("Unit {}", 10), ("The rent is 150{} euros.", 10)]
)
def test_top_lines_that_count_upwards_are_no_page_numbers(read, top, size):
    pages = [shown(top.format(n), y=790, size=size) + lines("One.", "Two.") for n in (1, 2, 3)]
    assert read(".pdf", pdf(*pages))[::3] == [top.format(n) for n in (1, 2, 3)]


def test_a_range_broken_at_its_hyphen(read):
    assert read(".pdf", pdf(lines("Give 10-", "15 days under rule 1015."))) == [
        "Give 10-15 days under rule 1015."
    ]


def test_a_scanned_page_among_others_is_named(read, notices):
    assert read(".pdf", pdf(lines("One."), lines("Two."), SCAN)) == ["One.", "Two."]
    assert notices == ["scanned pages were not read, and need OCR (page 3)"]


def test_a_pdf_is_known_by_its_content(read):
    assert read("", pdf(lines("Café €5."))) == ["Café €5."]


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf(SCAN), "scanned"),
        (pdf(SCAN + shown("Exhibit 4"), SCAN + shown("Exhibit 4")), "scanned"),
        (pdf(lines("Locked."), in_trailer=LOCK), "encrypted"),
        (pdf(lines("Cut short."))[:60], "not a whole PDF"),
        (pdf(*[""] * 3001), "more than 3,000 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(".pdf", content)
