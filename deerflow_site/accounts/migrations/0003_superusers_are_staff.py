from typing import Any

from django.db import migrations


def give_staff_status(apps: Any, schema_editor: Any) -> None:
    apps.get_model("accounts", "User").objects.filter(is_superuser=True).update(is_staff=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_labels")]

    operations = [migrations.RunPython(give_staff_status, migrations.RunPython.noop)]
