"""Turns a committed data folder back into an installation, on the backends that the tests use."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import psycopg

from tests.servers import Installation

FIXTURES = Path(__file__).with_name("fixtures")
FORMATS = sorted(int(folder.name) for folder in FIXTURES.glob("[0-9]*"))
SQLITE_COLUMNS = """
SELECT t.name, c.name, c.type = 'datetime'
FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.sql LIKE 'CREATE TABLE%'
"""
POSTGRESQL_COLUMNS = """
SELECT table_name, column_name, data_type LIKE 'timestamp%'
FROM information_schema.columns WHERE table_schema = 'public'
"""


def load(format_version, folder, model):
    """The installation, not yet started, and the record of what its release answered.

    All its times move so that it was stopped yesterday: no trash, token or login has expired, and every task is due.
    """
    site = Installation(folder)
    url = site.env.get("DEERFLOW_DATABASE_URL")
    with zipfile.ZipFile(FIXTURES / str(format_version) / ("postgresql.zip" if url else "sqlite.zip")) as archive:
        archive.extractall(folder)
    record = (folder / "record.json").read_text(encoding="utf-8")
    days = (datetime.now(UTC) - datetime.fromisoformat(json.loads(record)["stopped_at"])).days - 1

    if url:
        with psycopg.connect(url) as database:
            database.execute((folder / "dump.sql").read_text(encoding="utf-8"))
        with psycopg.connect(url) as database:
            move_to_the_present(database, POSTGRESQL_COLUMNS, f"{{0}} + interval '{days} days'", model)
    else:
        with closing(sqlite3.connect(folder / "db.sqlite3")) as database, database:
            later = f"date(substr({{0}}, 1, 10), '{days} days') || substr({{0}}, 11)"
            move_to_the_present(database, SQLITE_COLUMNS, later, model)
    if bucket := site.env.get("DEERFLOW_STORAGE_URL"):
        move_to_bucket(folder / "files", urlsplit(bucket))

    record = re.sub(r"\d{4}-\d\d-\d\d(?=T)", lambda day: str(date.fromisoformat(day[0]) + timedelta(days)), record)
    return site, json.loads(record)


def move_to_the_present(database, columns_query, later, model):
    """The saved models also get the address of this test's scripted server."""
    for table, column, is_time in database.execute(columns_query).fetchall():
        quoted = f'"{column}"'
        if is_time:
            database.execute(f"UPDATE {table} SET {quoted} = {later.format(quoted)}")
        elif column == "base_url":
            database.execute(f"UPDATE {table} SET base_url = '{model.url}'")


def move_to_bucket(files, url):
    client = boto3.client("s3")
    for path in [path for path in files.rglob("*") if path.is_file()]:
        key = f"{url.path.strip('/')}/{path.relative_to(files).as_posix()}"
        client.put_object(Bucket=url.netloc, Key=key, Body=path.read_bytes())
        path.unlink()
