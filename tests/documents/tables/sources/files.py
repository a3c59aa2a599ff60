"""Small files that hold tables."""

import io
import sqlite3
from contextlib import closing

import duckdb
from reportlab.platypus import SimpleDocTemplate, Table

from tests.documents.readers.pdfs import GRID

HEADER = ["Shipped", "Customer", "Crates"]


def shipments(count):
    return [[f"2026-03-{1 + at % 28:02}", f"Customer {chr(65 + at % 26)}", str(101 + at * at)] for at in range(count)]


def long_pdf(rows, *, repeat_header=True, style=GRID):
    def letterhead(canvas, document):
        canvas.drawString(60, 800, "Harbour Freight, yearly report")
        canvas.drawString(280, 30, f"Page {document.page}")

    file = io.BytesIO()
    table = Table([HEADER, *rows], colWidths=120, repeatRows=int(repeat_header), style=style)
    SimpleDocTemplate(file).build([table], onFirstPage=letterhead, onLaterPages=letterhead)
    return file.getvalue()


def sqlite_file(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def parquet_file(folder, select):
    with duckdb.connect() as database:
        database.sql(select).write_parquet(str(folder / "made.parquet"))
    return (folder / "made.parquet").read_bytes()


def xml_workbook(rows, styles=""):
    return (
        '<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n'
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"'
        ' xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">'
        f'<Styles>{styles}</Styles><Worksheet ss:Name="Costs"><Table>{"".join(rows)}</Table></Worksheet></Workbook>'
    )


def xml_row(*cells, attributes=""):
    """Each cell is a value, or a value with the cell's attributes and its type."""
    full = [
        each if isinstance(each, tuple) else (each, "", "String" if each == str(each) else "Number") for each in cells
    ]
    written = (f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>' for value, more, kind in full)
    return f"<Row {attributes}>{''.join(written)}</Row>"
