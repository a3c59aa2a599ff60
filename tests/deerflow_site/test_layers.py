"""import-linter checks that imports point down. This checks the same of templates."""

import re
import tomllib
from pathlib import Path

from django.conf import settings
from django.template.backends.django import get_installed_libraries

CONTRACTS = tomllib.loads((settings.SITE_DIR.parent / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
]
TOP_DOWN = CONTRACTS[0]["layers"]


def app_of(template):
    folder = Path(template.removeprefix("admin/")).parts[:-1][:1]
    return {(): "core", ("accounts",): "deerflow_site"}.get(folder) or folder[0]


def apps_used_by(source):
    libraries = {name: module.partition(".")[0] for name, module in get_installed_libraries().items()}
    loaded = [libraries[name] for names in re.findall(r"{% load (.*?) %}", source) for name in names.split()]
    return {*loaded, *map(app_of, re.findall(r'{% (?:extends|include) "(.*?)"', source))} & set(TOP_DOWN)


def test_no_template_uses_the_tags_or_templates_of_a_higher_app():
    templates = list(settings.TEMPLATES_DIR.rglob("*.html"))
    assert len(templates) > 50
    upward = [
        (str(path), used)
        for path in templates
        for used in apps_used_by(path.read_text())
        if TOP_DOWN.index(used) < TOP_DOWN.index(app_of(path.relative_to(settings.TEMPLATES_DIR).as_posix()))
    ]
    assert upward == []
