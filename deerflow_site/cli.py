import gc
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deerflow_site.settings")
    if sys.argv[1:2] == ["serve"]:
        gc.set_threshold(1_000_000)  # A start makes next to no garbage. The web process lowers this once it is up.
    execute_from_command_line(sys.argv)
