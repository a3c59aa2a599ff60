"""Stored tables are built again with the better reading of totals and formats. This covers the shelves too."""

from django.apps.registry import Apps
from django.db import migrations


def mark_for_building(apps: Apps, schema_editor: object) -> None:
    for model in ("documents.Document", "conversations.ThreadFile"):
        apps.get_model(model).objects.filter(table_state="built").update(table_state="due")


class Migration(migrations.Migration):
    dependencies = [("conversations", "0015_thread_sources")]

    operations = [migrations.RunPython(mark_for_building, migrations.RunPython.noop)]
