"""Builds a Word file from headings, paragraphs, tables and figures, all of them editable."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ladle.errors import missing_extra
from ladle.locales import Language, Message, say
from ladle.storage.atomic import replacing
from ladle.text.cells import well_formed

try:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Inches, Mm, Pt, RGBColor
except ImportError:
    raise missing_extra("files") from None

_TEXT_WIDTH = 6.3  # inches, on A4
_MOST_HEIGHT = 8.4  # inches of a figure, so that its caption fits on the page
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SIZES = {"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 11, "Caption": 10, "Quote": 10}
_EAST_ASIAN = {
    "en": ("SimSun", "zh-CN"),
    "zh": ("SimSun", "zh-CN"),
    "zh-Hant": ("PMingLiU", "zh-TW"),
}


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


class WordFile:
    def __init__(self, title: Message, language: Language) -> None:
        self._language, self._n_tables, self._n_figures = language, 0, 0
        self._document: Any = docx.Document()
        document, (font, locale) = self._document, _EAST_ASIAN[language]
        page, properties = document.sections[0], document.core_properties
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Mm(25)
        properties.title, properties.author, properties.comments = self._text(title), "", ""
        for name, size in _SIZES.items():
            style = document.styles[name]
            style.font.name = None  # the template names a theme's fonts, which would win
            fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
            fonts.attrib.clear()
            fonts.set(qn("w:eastAsia"), font)
            style.font.name, style.font.size = "Times New Roman", Pt(size)
            style.font.color.rgb, style.font.italic = RGBColor(0, 0, 0), False
        document.styles["Quote"].paragraph_format.left_indent = Mm(6)
        for mark in document.styles.element.xpath("w:docDefaults//w:lang"):
            mark.set(qn("w:eastAsia"), locale)
        self.paragraph(title, "Title")

    def _text(self, text: object) -> str:
        plain = text.text(self._language) if isinstance(text, Message) else str(text)
        return _NOT_IN_XML.sub(" ", well_formed(plain))

    def paragraph(self, text: object, style: str = "Normal") -> Any:
        return self._document.add_paragraph(self._text(text), style)

    def heading(self, text: object, level: int = 1) -> None:
        self.paragraph(text, f"Heading {level}")

    def table(
        self, caption: Message, rows: Sequence[Sequence[object]], widths: Sequence[int]
    ) -> None:
        """Add a table with the three rules that journals ask for. `widths` are percentages."""
        self._n_tables += 1
        numbered = say("Table {number}. {caption}", number=self._n_tables, caption=caption)
        self.paragraph(numbered, "Caption").paragraph_format.keep_with_next = True
        table = self._document.add_table(0, len(widths))
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Inches(_TEXT_WIDTH * width / 100)
        for number, values in enumerate(rows):
            row = table.add_row()
            # python-docx has no other way to repeat a header or to draw a cell's rules.
            settings = row._tr.get_or_add_trPr()  # noqa: SLF001
            settings.extend(map(_element, ["cantSplit"] if number else ["cantSplit", "tblHeader"]))
            rules = ("top", "bottom") if not number else ("bottom",) * (number == len(rows) - 1)
            for cell, value in zip(row.cells, values, strict=True):
                run = cell.paragraphs[0].add_run(self._text(value))
                run.font.size, run.bold = Pt(9), not number
                spacing = cell.paragraphs[0].paragraph_format
                spacing.space_before = spacing.space_after = Pt(2)
                borders = _element("tcBorders")
                borders.extend(_element(side, val="single", sz="8") for side in rules)
                cell._tc.get_or_add_tcPr().append(borders)  # noqa: SLF001
        self.paragraph("")

    def figure(self, figure: Any, caption: Message) -> None:
        self._n_figures += 1
        figure.savefig(picture := io.BytesIO(), format="png", dpi=300)
        width, height = figure.get_size_inches()
        paragraph = self.paragraph("")
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = True
        scale = min(1, _TEXT_WIDTH / width, _MOST_HEIGHT / height)
        paragraph.add_run().add_picture(picture, Inches(width * scale))
        numbered = say("Figure {number}. {caption}", number=self._n_figures, caption=caption)
        self.paragraph(numbered, "Caption").alignment = WD_ALIGN_PARAGRAPH.CENTER

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            self._document.save(file)
