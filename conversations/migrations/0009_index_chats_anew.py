from typing import Any

from django.db import migrations


def forget_indexed_chats(apps: Any, schema_editor: Any) -> None:
    """Their passages were placed in a text without anything that looked like a ref. The next start indexes them."""
    chats = apps.get_model("conversations", "IndexedChat").objects
    apps.get_model("documents", "PostingBlock").objects.filter(file_id__in=chats.values("pk")).delete()
    chats.all().delete()


class Migration(migrations.Migration):
    dependencies = [("conversations", "0008_deleted_threads"), ("documents", "0008_folders")]

    operations = [migrations.RunPython(forget_indexed_chats, migrations.RunPython.noop)]
