"""Until projects could be shared, the owner made every correction."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def name_authors(apps: Any, schema_editor: Any) -> None:
    owner = apps.get_model("reviews", "Column").objects.filter(pk=OuterRef("column_id")).values("review__owner")
    apps.get_model("reviews", "Cell").objects.filter(is_corrected=True).update(corrected_by=Subquery(owner))


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_sharing")]

    operations = [migrations.RunPython(name_authors, migrations.RunPython.noop)]
