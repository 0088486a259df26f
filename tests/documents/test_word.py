import pytest

from legalrag_engine.documents import limits
from legalrag_engine.errors import InputError
from tests.office_files import docx, in_list, listing, paragraph, run, scheme

CLAUSES = scheme(
    0, ("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)")
) + listing(1, 0)
DELETED_MARK = "<w:rPr><w:del/></w:rPr>"


def deleted(text):
    return f"<w:del><w:r><w:delText>{text}</w:delText></w:r></w:del>"


def labels(read, places, numbering):
    body = "".join(paragraph("x", in_list(*place)) for place in places)
    return [line.removesuffix(" x") for line in read(".docx", docx(body, numbering=numbering))]


def test_clauses_have_the_numbers_that_word_shows(read, notices):
    places = [(1, depth) for depth in (0, 1, 1, 2, 2, 3, 3, 1, 2, 0, 1)]
    expected = ["1.", "1.1", "1.2", "(a)", "(b)", "(i)", "(ii)", "1.3", "(a)", "2.", "2.1"]
    assert labels(read, places, CLAUSES) == expected and not notices


def test_a_list_counts_on_from_another_unless_it_restarts(read):
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = CLAUSES + listing(2, 0) + listing(3, 0, restart)
    assert labels(read, [(1,), (2,), (0,), (3,), (3,)], numbering) == ["1.", "2.", "x", "7.", "8."]


def test_legal_numbering_and_a_level_that_never_restarts(read):
    section = ("decimalZero", "Section %1.%2", '<w:lvlRestart w:val="0"/><w:isLgl/>')
    numbering = scheme(0, ("upperRoman", "Article %1"), section) + listing(1, 0)
    found = labels(read, [(1, 0), (1, 1), (1, 0), (1, 1)], numbering)
    assert found == ["Article I", "Section 1.01", "Article II", "Section 2.02"]


def test_numbers_in_words_are_written_as_digits_with_a_notice(read, notices):
    assert labels(read, [(1,), (1,)], scheme(0, ("ordinalText", "%1.-")) + listing(1, 0)) == ["1.-", "2.-"]
    assert notices == ["numbers in the style ordinalText are written as digits"]


def test_numbering_through_styles(read):
    styles = (
        f'<w:style w:type="paragraph" w:styleId="One"><w:pPr>{in_list(1)}</w:pPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="Two"><w:basedOn w:val="One"/></w:style>'
        '<w:style w:type="paragraph" w:styleId="Own"><w:basedOn w:val="Two"/></w:style>'
    )
    numbering = scheme(0, ("decimal", "%1."), ("decimal", "%1.%2", '<w:pStyle w:val="Two"/>')) + listing(1, 0)
    body = "".join(paragraph(name, f'<w:pStyle w:val="{name}"/>') for name in ("One", "Two", "Own"))
    assert read(".docx", docx(body, numbering=numbering, styles=styles)) == ["1. One", "1.1 Two", "1.2 Own"]


def test_tracked_changes_are_read_as_accepted(read, notices):
    body = (
        paragraph(run("Pay in ") + deleted("30") + f"<w:ins>{run('60')}</w:ins>" + run(" days."), in_list(1))
        + paragraph(deleted("No pets."), in_list(1) + DELETED_MARK)
        + paragraph(f"<w:moveFrom>{run('Moved.')}</w:moveFrom>", in_list(1) + "<w:rPr><w:moveFrom/></w:rPr>")
        + paragraph("Keep it ", in_list(1) + DELETED_MARK)
        + paragraph("clean.", in_list(1))
        + paragraph(f"<w:moveTo>{run('Moved.')}</w:moveTo>", in_list(1))
        + paragraph("Last.", DELETED_MARK)
    )
    expected = ["1. Pay in 60 days.", "2. Keep it clean.", "3. Moved.", "Last."]
    assert read(".docx", docx(body, numbering=CLAUSES)) == expected
    assert notices == ["tracked changes were read as accepted (9)"]


def test_struck_and_hidden_words_are_left_out_and_named(read, notices):
    words = run("Rent is ") + run("90", "<w:dstrike/>") + run("80", '<w:strike w:val="0"/>')
    assert read(".docx", docx(paragraph(words + run(" (ask for more)", "<w:vanish/>")))) == ["Rent is 80"]
    assert notices == ["struck-out passages were left out (1)", "hidden passages were left out (1)"]


def test_every_row_of_a_table_stands_alone(read):
    def row(*cells, properties=""):
        markup = "".join(f"<w:tc><w:tcPr>{more}</w:tcPr>{paragraph(text)}</w:tc>" for text, more in cells)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{markup}</w:tr>"

    rows = [
        row(("Flat", '<w:vMerge w:val="restart"/>'), ("2025", ""), ("900", "")),
        row(("", "<w:vMerge/>"), ("", ""), ("950", "")),
        row(("Shed", ""), ("2025", ""), ("10", ""), properties="<w:del/>"),
    ]
    assert read(".docx", docx(f"<w:tbl>{''.join(rows)}</w:tbl>")) == ["Flat | 2025 | 900", "Flat | | 950"]


def test_notes_fields_boxes_and_running_heads_are_kept(read, notices):
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    body = paragraph(
        run("Pay 500")
        + '<w:r><w:footnoteReference w:id="7"/></w:r>'
        + run(" under clause ")
        + f'<w:fldSimple w:instr="REF a">{run("4.2")}</w:fldSimple><w:r><w:br w:type="page"/></w:r>'
        + run("for 20 m")
        + run("2", '<w:vertAlign w:val="superscript"/>')
        + f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback><w:pict><v:shape>"
        f"<v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    file = docx(
        body,
        footnotes=f'<w:footnote w:id="7">{paragraph("Net of tax.")}</w:footnote>',
        hdr=paragraph("Subject to contract"),
        ftr=paragraph("Page 1 of 9"),
    )
    expected = [
        "Pay 500[1] under clause 4.2",
        "for 20 m^2",
        "Boxed.",
        "[1] Net of tax.",
        "Subject to contract",
    ]
    assert read(".docx", file) == expected and not notices


def test_a_drop_down_field_reads_as_its_choice(read):
    entries = '<w:result w:val="1"/><w:listEntry w:val="shall"/><w:listEntry w:val="shall not"/>'
    field = (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>{entries}</w:ddList></w:ffData>'
        '</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )
    assert read(".docx", docx(paragraph(run("He ") + field + run(" sublet.")))) == ["He shall not sublet."]


def test_figures_keep_their_columns(read):
    cells = f"<w:tc>{paragraph('0')}</w:tc><w:tc>{paragraph('500')}</w:tc>"
    table = f'<w:tbl><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{cells}</w:tr></w:tbl>'
    tabbed = paragraph("<w:r><w:t>500</w:t><w:tab/><w:t>250</w:t></w:r>")
    assert read(".docx", docx(table + tabbed)) == ["| 0 | 500", "500 | 250"]


def test_an_equation_is_not_lost_in_silence(read, notices):
    read(".docx", docx(paragraph(run("Rent: ") + "<m:oMath><m:r><m:t>R=12x</m:t></m:r></m:oMath>")))
    assert notices == ["letters and digits in equations, drawings or covered cells were not read (4)"]


def test_no_external_entity_is_resolved(read, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="not well-formed"):
        read(".docx", docx(paragraph("&e;"), prologue))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        (docx(paragraph("Cut short."))[:-40], "not a whole DOCX"),
        (docx(paragraph('<w:r><w:footnoteReference w:id="1"/></w:r>')), "damaged"),
        (docx("<w:altChunk/>"), "save it again"),
        (docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "depth"),
        (docx(paragraph("x" * 20_000)), "MiB of markup"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "MAX_MARKUP_BYTES", 10_000)
    with pytest.raises(InputError, match=cause):
        read(".docx", content)
