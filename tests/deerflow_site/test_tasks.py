"""A task is queued by its dotted path, which neither mypy nor an import checks."""

import re

from django.conf import settings
from django.utils.module_loading import import_string

SOURCES = [path for app in settings.SITE_DIR.parent.glob("*/urls.py") for path in app.parent.rglob("*.py")]


def test_the_queue_names_only_functions_in_an_apps_tasks_module():
    queued = {name for path in SOURCES for name in re.findall(r'\benqueue\(\s*"([^"]+)"', path.read_text())}
    assert len(queued) > 15
    for name in [*queued, *settings.TASKS_AFTER_CHOOSING_A_MODEL]:
        assert import_string(name).__module__ == f"{name.partition('.')[0]}.tasks", name
