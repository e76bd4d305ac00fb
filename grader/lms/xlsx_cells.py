"""Changing cells of an xlsx file in its XML, since openpyxl drops what it does not know when it saves."""

import io
import zipfile
from collections.abc import Iterator, Mapping

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

Cells = Mapping[tuple[int, int], str | float]
"""New values by row and column, counted from 1."""


def formula_cells(content: bytes, part: str) -> set[tuple[int, int]]:
    """`part` is the sheet's name within the zip."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheet = _parse(archive.read(part))
    return {
        (number, column)
        for number, row in _numbered(sheet.iterfind("{*}sheetData/{*}row"))
        for column, cell in _numbered(row.iterfind("{*}c"))
        if cell.find("{*}f") is not None
    }


def with_cells(content: bytes, changes: Mapping[str, Cells]) -> bytes:
    """`changes` has an entry for each worksheet's part. All other parts are copied as they are."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for member in old.infolist():
            data = old.read(member)
            if member.filename in changes:
                data = _changed_sheet(data, changes[member.filename])
            new.writestr(member, data)
    return result.getvalue()


def _parse(data: bytes) -> etree._Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def _numbered(elements: Iterator[etree._Element]) -> Iterator[tuple[int, etree._Element]]:
    """A row or cell without an address follows the one before it."""
    number = 0
    for element in elements:
        address = element.get("r", str(number + 1))
        number = int(address) if address.isdigit() else coordinate_to_tuple(address)[1]
        yield number, element


def _changed_sheet(data: bytes, cells: Cells) -> bytes:
    sheet = _parse(data)
    # A formula's stored result may depend on the changed cells. Without one, it is computed on opening.
    results = sheet.findall("{*}sheetData/{*}row/{*}c/{*}f/../{*}v")
    if not (cells or results):
        return data
    for result in results:
        result.getparent().remove(result)
    rows = dict(_numbered(sheet.iterfind("{*}sheetData/{*}row")))
    for (row, column), value in cells.items():
        _put(_cell(sheet, rows[row], row, column), value)
    for extent in sheet.findall("{*}dimension"):  # optional, and too small once a column is added
        sheet.remove(extent)
    return etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)


def _cell(sheet: etree._Element, row: etree._Element, number: int, column: int) -> etree._Element:
    present = dict(_numbered(row.iterfind("{*}c")))
    if column in present:
        return present[column]
    cell = row.makeelement(_tag(row, "c"), r=f"{get_column_letter(column)}{number}")
    row.insert(sum(other < column for other in present), cell)
    row.attrib.pop("spans", None)
    # An absent cell is shown in the style of its row, or else of its column.
    columns = sheet.iterfind("{*}cols/{*}col")
    styles = [each.get("style") for each in columns if int(each.get("min")) <= column <= int(each.get("max"))]
    if style := row.get("s") or next(filter(None, styles), None):
        cell.set("s", style)
    return cell


def _put(cell: etree._Element, value: str | float) -> None:
    cell[:] = []
    cell.attrib.pop("t", None)
    if isinstance(value, str):
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, _tag(cell, "is")), _tag(cell, "t")).text = value
    else:
        etree.SubElement(cell, _tag(cell, "v")).text = f"{value:.15g}"


def _tag(beside: etree._Element, name: str) -> etree.QName:
    return etree.QName(etree.QName(beside).namespace, name)
