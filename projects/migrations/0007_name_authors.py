"""Until projects could be shared, the owner wrote every version of the instructions."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def name_authors(apps: Any, schema_editor: Any) -> None:
    owner = apps.get_model("projects", "Project")._base_manager.filter(pk=OuterRef("project_id")).values("owner")
    apps.get_model("projects", "InstructionVersion").objects.update(author=Subquery(owner))


class Migration(migrations.Migration):
    dependencies = [("projects", "0006_sharing")]

    operations = [migrations.RunPython(name_authors, migrations.RunPython.noop)]
