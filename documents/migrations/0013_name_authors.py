"""Until projects could be shared, the owner added every document and ran every sync."""

from typing import Any

from django.db import migrations
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat


def name_authors(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("documents", "Document").objects
    documents.update(author=F("owner"))
    origin = Concat("owner_id", Value(":"), "synced_from", output_field=TextField())
    documents.filter(synced_from__gt="").update(synced_from=origin)


class Migration(migrations.Migration):
    dependencies = [("documents", "0012_sharing")]

    operations = [migrations.RunPython(name_authors, migrations.RunPython.noop)]
