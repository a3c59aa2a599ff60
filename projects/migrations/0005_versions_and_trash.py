from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def keep_first_versions(apps: Any, schema_editor: Any) -> None:
    InstructionVersion = apps.get_model("projects", "InstructionVersion")
    projects = apps.get_model("projects", "Project").objects.exclude(instructions="")
    InstructionVersion.objects.bulk_create(
        InstructionVersion(project_id=pk, number=1, instructions=instructions, created_at=updated_at)
        for pk, instructions, updated_at in projects.values_list("pk", "instructions", "updated_at")
    )


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0004_chat_search_and_dropped_facts"),
    ]

    operations = [
        migrations.AddField(
            model_name="fact",
            name="deleted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="fact",
            name="is_retracted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="fact",
            name="replaces",
            field=models.CharField(blank=True, default="", max_length=300),
        ),
        migrations.AddField(
            model_name="fact",
            name="server",
            field=models.CharField(blank=True, default="", max_length=500),
        ),
        migrations.AddField(
            model_name="fact",
            name="source_seq",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="personalmemory",
            name="learns_since",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="former_thread_ids",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="learns_since",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="trashed_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="fact",
            name="content",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.CreateModel(
            name="InstructionVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("instructions", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="instruction_versions",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [models.UniqueConstraint(fields=("project", "number"), name="one_version_a_number")],
            },
        ),
        migrations.RunPython(keep_first_versions, migrations.RunPython.noop),
    ]
