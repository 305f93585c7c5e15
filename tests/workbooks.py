"""Workbooks with all that teams put in them, as three programs save them."""

import datetime
import io
import shutil
import struct
import subprocess
import zipfile
import zlib

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation

HEADER = ["Text", "Label", "Postcode", "Length"]
TICKETS = [
    ("refund my card", "billing"),
    ("my parcel is late", "shipping"),
    ("invoice charge refund", None),
    ("parcel & <tracking>", None),  # a hidden row
    ("zzz", None),
    ("password reset", None),
]
FIRST_ROW, LAST_ROW = 4, 3 + len(TICKETS)  # below a title, an empty row and the header
CHOICES = '"billing,login,shipping"'
COUNT = f'=COUNTIF(Tickets!B{FIRST_ROW}:B{LAST_ROW},"billing")'


def one_pixel():
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    size = chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + size + chunk(b"IDAT", zlib.compress(b"\0\x20\x70\xb0")) + chunk(b"IEND", b"")


def by_xlsxwriter(path):
    with xlsxwriter.Workbook(path) as book:
        summary, sheet = book.add_worksheet("Summary"), book.add_worksheet("Tickets")
        summary.write_formula("A1", COUNT, None, 1)
        summary.write_url("A2", "https://example.org/")
        summary.insert_image("A4", "dot.png", {"image_data": io.BytesIO(one_pixel()), "x_scale": 30, "y_scale": 30})
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": f"=Tickets!$D${FIRST_ROW}:$D${LAST_ROW}"})
        summary.insert_chart("C1", chart, {"x_scale": 0.6, "y_scale": 0.6})
        sheet.merge_range("A1:D1", "Our tickets", book.add_format({"bold": True}))
        sheet.add_table(f"A3:D{LAST_ROW}", {"columns": [{"header": name} for name in HEADER]})
        sheet.set_column("A:A", 30)
        sheet.set_column("B:B", 14, book.add_format({"italic": True}))
        sheet.set_column("C:Z", 11)
        for row, (text, label) in enumerate(TICKETS, FIRST_ROW):
            sheet.write_row(row - 1, 0, [text, label])
            sheet.write_number(f"C{row}", 2134, book.add_format({"num_format": "00000"}))
            sheet.write_formula(f"D{row}", f"=LEN(A{row})", None, len(text))
        sheet.set_row(FIRST_ROW + 2, options={"hidden": True})
        sheet.data_validation(f"B{FIRST_ROW}:B{LAST_ROW}", {"validate": "list", "source": CHOICES[1:-1].split(",")})
        sheet.write_comment(f"A{FIRST_ROW}", "Twice")
        sheet.freeze_panes(3, 0)


def by_openpyxl(path):
    book = openpyxl.Workbook()
    summary, sheet = book.active, book.create_sheet("Tickets")
    summary.title, summary["A1"], summary["A2"].hyperlink = "Summary", COUNT, "https://example.org/"
    chart = BarChart()
    chart.add_data(Reference(sheet, min_col=4, min_row=FIRST_ROW, max_row=LAST_ROW))
    summary.add_chart(chart, "C1")
    for row in [["Our tickets"], [], HEADER]:
        sheet.append(row)
    for row, (text, label) in enumerate(TICKETS, FIRST_ROW):
        sheet.append([text, label, 2134, f"=LEN(A{row})"])
        sheet[f"B{row}"].font, sheet[f"C{row}"].number_format = Font(italic=True), "00000"
    for cell in sheet[3]:
        cell.font = Font(bold=True)
    sheet.column_dimensions["A"].width, sheet.row_dimensions[FIRST_ROW + 3].hidden = 30, True
    sheet.auto_filter.ref, sheet.freeze_panes = f"A3:D{LAST_ROW}", "A4"
    sheet.add_data_validation(DataValidation("list", formula1=CHOICES, sqref=f"B{FIRST_ROW}:B{LAST_ROW}"))
    sheet[f"A{FIRST_ROW}"].comment = Comment("Twice", "")
    book.save(path)


def by_libreoffice(path):
    by_xlsxwriter(first := path.with_name("first.xlsx"))
    shutil.move(converted(first, "xlsx"), path)


def converted(path, format):
    """As LibreOffice opens it and saves it again."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = path.with_name("converted")
    profile = f"-env:UserInstallation={(path.parent.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{path.stem}.{format.partition(':')[0]}"


def save_rows(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for block in merged:
        book.active.merge_cells(block)
    book.save(path)
    return path


def rows_in(path, sheet=None):
    book = openpyxl.load_workbook(path)
    return [list(row) for row in (book[sheet] if sheet else book.active).values]


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def set_cells(path, cells, sheet=None):
    book = openpyxl.load_workbook(path)
    for name, value in cells.items():
        (book[sheet] if sheet else book.active)[name] = value
    book.save(path)


ODD_VALUES = ["#N/A", "#DIV/0!", "=1+1", 6.02e23, 1234567890123450000, datetime.datetime(1850, 3, 1), "007", True]
