"""After changing a string, run the first command, translate what it added, and run the second:

manage.py makemessages -l zh_Hans --no-location --no-obsolete -i .venv -i tests
manage.py compilemessages -i .venv
"""

import gettext
import io
import shutil
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command

ROOT = Path(__file__).resolve().parents[2]
CATALOGUE = Path("deerflow_site/locale/zh_Hans/LC_MESSAGES/django.po")
PACKAGES = [package.parent.name for package in ROOT.glob("*/__init__.py") if package.parent.name != "tests"]

pytestmark = pytest.mark.skipif(not shutil.which("msgfmt"), reason="GNU gettext is not installed")


def output(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def test_every_string_in_the_source_has_a_chinese_translation(tmp_path, monkeypatch):
    for folder in [*PACKAGES, "templates"]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "migrations"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(settings, "LOCALE_PATHS", [tmp_path / CATALOGUE.parents[2]])
    call_command("makemessages", locale=["zh_Hans"], no_location=True, no_obsolete=True, verbosity=0)
    for unfinished in ("--untranslated", "--only-fuzzy"):
        assert output("msgattrib", unfinished, CATALOGUE).decode() == ""


def test_the_compiled_catalogue_is_current():
    shipped = (ROOT / CATALOGUE).with_suffix(".mo").read_bytes()
    fresh = output("msgfmt", "--check-format", "-o", "-", ROOT / CATALOGUE)
    old, new = (gettext.GNUTranslations(io.BytesIO(data))._catalog | {"": ""} for data in (shipped, fresh))
    assert old == new
