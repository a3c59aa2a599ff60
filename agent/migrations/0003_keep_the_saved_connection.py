from typing import Any

from django.db import migrations


def keep_the_saved_connection(apps: Any, schema_editor: object) -> None:
    for saved in apps.get_model("agent", "ModelSettings").objects.all():
        connection = apps.get_model("agent", "Connection").objects.create(
            id="main", base_url=saved.base_url, api_key=saved.api_key
        )
        connection.models.create(id="main", name=saved.name, context_tokens=saved.context_tokens)


class Migration(migrations.Migration):
    dependencies = [("agent", "0002_several_models")]

    operations = [migrations.RunPython(keep_the_saved_connection), migrations.DeleteModel(name="ModelSettings")]
