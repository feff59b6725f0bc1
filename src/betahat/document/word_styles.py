"""An empty Word file with betahat's page, styles and language, and no trace of who made its template."""

from datetime import UTC, datetime

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm

TEXT_WIDTH = 470  # points
TABLE_TYPE = 10
NAMESPACES = nsdecls("w", "m")

_LOCALES = {"en": "en-GB", "es": "es-ES"}
_ACCENT = '<w:color w:val="17507F"/>'
_MONOSPACE = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/>'
_CENTRED = '<w:jc w:val="center"/>'


def _space(before: int, after: int, line: int = 240) -> str:
    return f'<w:spacing w:before="{20 * before}" w:after="{20 * after}" w:line="{line}" w:lineRule="auto"/>'


def _size(points: float) -> str:
    return f'<w:sz w:val="{round(2 * points)}"/>'


def rule(side: str, eighths: int, colour: str = "444444", gap: int = 0) -> str:
    """A border on `side`, `eighths` of a point thick."""
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{gap}" w:color="{colour}"/>'


def _shade(fill: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'


def _heading(level: int, before: int, points: float) -> tuple[str, str, str]:
    layout = f'<w:keepNext/>{_space(before, 5)}<w:outlineLvl w:val="{level - 1}"/>'
    return f"heading {level}", layout, f"<w:b/>{_ACCENT}{_size(points)}"


def _callout(name: str, colour: str, fill: str) -> tuple[str, str, str]:
    border = f"<w:pBdr>{rule('left', 18, colour, 6)}</w:pBdr>"
    return name, f'<w:keepLines/>{border}{_shade(fill)}{_space(6, 8, 264)}<w:ind w:left="160"/>', ""


# Each style's identifier: its name, its paragraph properties and its run properties.
_PARAGRAPHS = {
    "BodyText": ("Body Text", _space(6, 6, 264), ""),
    "Title": (
        "Title",
        f"<w:pBdr>{rule('bottom', 8, '17507F', 4)}</w:pBdr>{_space(0, 6)}",
        f"<w:b/>{_ACCENT}{_size(22)}",
    ),
    "Subtitle": ("Subtitle", _space(0, 12), f'<w:color w:val="555555"/>{_size(12)}'),
    "Heading1": _heading(1, 18, 15),
    "Heading2": _heading(2, 12, 12.5),
    "Heading3": _heading(3, 10, 11),
    "Caption": ("caption", _space(10, 5) + _CENTRED, _size(10)),
    "Picture": ("Picture", f"<w:keepNext/>{_space(10, 0)}{_CENTRED}", ""),
    "Equation": ("Equation", _space(5, 7), ""),
    "TableText": ("Table Text", _space(1, 1), _size(TABLE_TYPE)),
    "TableNote": ("Table Note", _space(3, 3), _size(8.5)),
    "SourceCode": ("Source Code", _shade("F3F4F6") + _space(6, 8), _MONOSPACE + _size(8.5)),
    "Note": _callout("Note", "2B7BBA", "ECF3F9"),
    "Warning": _callout("Warning", "D58500", "FCF3DE"),
}
_OTHERS = (
    f'<w:style {NAMESPACES} w:type="character" w:styleId="Code"><w:name w:val="Code"/>'
    f"<w:rPr>{_MONOSPACE}{_size(9.5)}</w:rPr></w:style>",
    f'<w:style {NAMESPACES} w:type="table" w:styleId="Results"><w:name w:val="Results"/>'
    f'<w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>{rule("top", 10)}{rule("bottom", 10)}'
    '</w:tblBorders><w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/>'
    "</w:tblCellMar></w:tblPr></w:style>",
)
_PAGE_NUMBER = f'<w:fldSimple {NAMESPACES} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'


def blank(title: str, code: str) -> WordFile:
    """An A4 file in the language `code`."""
    file = docx.Document()
    _restyle(file, _LOCALES[code])
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(_PAGE_NUMBER))

    about = file.core_properties
    about.author = about.last_modified_by = about.comments = ""
    about.title, about.language = title[:255], _LOCALES[code]
    about.created = about.modified = datetime.now(UTC)
    links = file.part.package.rels
    for key in [key for key, link in links.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del links[key]
    for setting in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")  # or Word opens the file in compatibility mode
    return file


def _restyle(file: WordFile, locale: str) -> None:
    styles = file.styles.element
    for language in styles.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), locale)
    for key, (name, layout, font) in _PARAGRAPHS.items():
        for replaced in styles.xpath(f"w:style[@w:styleId='{key}' or w:link/@w:val='{key}']"):
            styles.remove(replaced)
        start = f'<w:style {NAMESPACES} w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/>'
        properties = f'<w:basedOn w:val="Normal"/><w:qFormat/><w:pPr>{layout}</w:pPr><w:rPr>{font}</w:rPr>'
        styles.append(parse_xml(f"{start}{properties}</w:style>"))
    styles.extend(map(parse_xml, _OTHERS))
