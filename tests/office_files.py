"""Word and PDF files, written from their markup."""

import io
import zipfile

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def docx(body, prologue="", **parts):
    """`parts` may be numbering, styles, footnotes, endnotes, hdr and ftr."""

    def relationships(targets):
        rows = (f'<Relationship Id="{k}" Type="{_OFFICE}/{k}" Target="{v}.xml"/>' for k, v in targets.items())
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(rows)}</Relationships>'

    kinds = {name: {"hdr": "header", "ftr": "footer"}.get(name, name) for name in parts}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (kinds | {"document": "document.main"}).items()
    )
    types += (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>')
        archive.writestr("_rels/.rels", relationships({"officeDocument": "word/document"}))
        archive.writestr("word/_rels/document.xml.rels", relationships({v: k for k, v in kinds.items()}))
        for name, content in (parts | {"document": f"<w:body>{body}</w:body>"}).items():
            opening = prologue if name == "document" else ""
            archive.writestr(f"word/{name}.xml", f"{opening}<w:{name} {NAMESPACES}>{content}</w:{name}>")
    return file.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def in_list(number, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'


def scheme(number, *levels):
    """Each level is its format, its text and any further markup."""
    rows = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{"".join(more)}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text, *more) in enumerate(levels)
    )
    return f'<w:abstractNum w:abstractNumId="{number}">{rows}</w:abstractNum>'


def listing(number, of_scheme, overrides=""):
    return f'<w:num w:numId="{number}"><w:abstractNumId w:val="{of_scheme}"/>{overrides}</w:num>'


SCAN = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q "


def shown(text, x=72, y=700, size=10):
    """In Courier, whose letters are 0.6 of the size wide."""
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def lines(*texts, top=700):
    return "".join(shown(text, y=top - 12 * number) for number, text in enumerate(texts))


def pdf(*pages, in_page="", in_catalogue="", in_trailer="", more=()):
    """Each page is its drawing instructions. The objects in `more` are numbered from 4."""
    first = 4 + len(more)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {in_catalogue} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
        *more,
    ]
    for drawing in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << /F 3 0 R >> >> {in_page} >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {in_trailer} >>\n%%EOF\n".encode("cp1252")
