"""The search index of shelves and chats is dropped, because its format changes. The next start builds it again."""

from django.apps.registry import Apps
from django.db import migrations


def drop_index(apps: Apps, schema_editor: object) -> None:
    for model in ("documents.PostingBlock", "documents.Passage", "conversations.IndexedChat"):
        apps.get_model(model).objects.all().delete()
    for model in ("documents.Document", "conversations.ThreadFile"):
        apps.get_model(model).objects.filter(indexed=True).update(indexed=False)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0016_read_tables_anew"), ("documents", "0010_table_names_and_corrections")]

    operations = [migrations.RunPython(drop_index, migrations.RunPython.noop)]
