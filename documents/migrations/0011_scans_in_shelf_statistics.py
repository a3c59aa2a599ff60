from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0010_table_names_and_corrections"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="document",
            name="shelf_statistics",
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("trashed_at", None)),
                fields=[
                    "project",
                    "index_scope",
                    "index_language",
                    "indexed",
                    "passage_count",
                    "scan_total",
                    "trashed_at",
                ],
                name="shelf_statistics",
            ),
        ),
    ]
