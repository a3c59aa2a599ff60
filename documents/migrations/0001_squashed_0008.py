"""For a new database: the tables as the migrations in `replaces` leave them, in a fraction of their time."""

from importlib import import_module

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.ids

full_text_index = import_module("documents.migrations.0005_posting_block_keys")


class Migration(migrations.Migration):
    replaces = [
        ("documents", "0001_initial"),
        ("documents", "0002_search_index"),
        ("documents", "0003_drop_first_index"),
        ("documents", "0004_search_index_in_blocks"),
        ("documents", "0005_posting_block_keys"),
        ("documents", "0006_readings"),
        ("documents", "0007_tables"),
        ("documents", "0008_folders"),
    ]

    initial = True

    dependencies = [
        ("accounts", "__first__"),
        ("projects", "0003_chosen_model"),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=core.ids.new_id, editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                ("name", models.CharField(max_length=255, verbose_name="name")),
                ("stored_relpath", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "text_status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("ready", "Ready"), ("none", "None"), ("failed", "Failed")],
                        default="pending",
                        max_length=8,
                        verbose_name="text status",
                    ),
                ),
                ("text_cause", models.CharField(blank=True, max_length=16, verbose_name="why there is no text")),
                (
                    "text_source",
                    models.CharField(
                        blank=True,
                        choices=[("original", "Original"), ("decoded", "Decoded"), ("converted", "Converted")],
                        max_length=16,
                    ),
                ),
                ("text_encoding", models.CharField(max_length=32, null=True)),
                ("text_chars", models.PositiveBigIntegerField(default=0)),
                ("text_name", models.CharField(default="converted.md", max_length=64)),
                ("text_version", models.PositiveSmallIntegerField(default=0)),
                ("text_read_at", models.DateTimeField(null=True)),
                ("read_as_encoding", models.CharField(max_length=32, null=True)),
                ("read_as_source", models.BooleanField(default=False)),
                ("text_claim", models.CharField(blank=True, max_length=32)),
                ("text_claimed_until", models.DateTimeField(null=True)),
                ("scan_total", models.PositiveIntegerField(default=0)),
                ("scan_done", models.PositiveIntegerField(default=0)),
                ("text_offsets", models.JSONField(default=list)),
                ("text_pages", models.JSONField(default=list)),
                ("scanned_pages", models.JSONField(default=dict)),
                (
                    "table_state",
                    models.CharField(choices=[("due", "Due"), ("built", "Built")], max_length=8, null=True),
                ),
                ("table_cause", models.CharField(blank=True, max_length=16)),
                ("tables", models.JSONField(default=list)),
                ("indexed", models.BooleanField(default=False)),
                ("index_scope", models.CharField(blank=True, max_length=64)),
                ("index_language", models.CharField(blank=True, max_length=16)),
                ("passage_count", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="projects.project",
                        verbose_name="project",
                    ),
                ),
                ("folder", models.CharField(blank=True, default="", max_length=1000, verbose_name="folder")),
                ("label_due", models.BooleanField(default=False)),
                (
                    "source_kind",
                    models.CharField(
                        choices=[("upload", "Upload"), ("output", "Output")],
                        default="upload",
                        max_length=16,
                        verbose_name="came as",
                    ),
                ),
                ("source_thread_id", models.CharField(max_length=64, null=True)),
                ("source_name", models.CharField(max_length=255, null=True)),
                ("summary", models.TextField(null=True, verbose_name="summary")),
                ("summary_due", models.BooleanField(default=False)),
                ("summarizing_until", models.DateTimeField(null=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("trashed_at", models.DateTimeField(null=True, verbose_name="trashed")),
                ("trash_origin", models.JSONField(null=True)),
            ],
            options={
                "verbose_name": "document",
                "verbose_name_plural": "documents",
                "indexes": [
                    models.Index(
                        condition=models.Q(("trashed_at", None)),
                        fields=["project", "-updated_at", "id", "trashed_at"],
                        name="shelf_order",
                    ),
                    models.Index(
                        condition=models.Q(("trashed_at", None)),
                        fields=["project", "folder", "-updated_at", "id", "trashed_at"],
                        name="folder_order",
                    ),
                    models.Index(
                        condition=models.Q(("trashed_at", None)),
                        fields=["project", "folder", "name"],
                        name="shelf_paths",
                    ),
                    models.Index(condition=models.Q(("label_due", True)), fields=["owner"], name="awaiting_label"),
                    models.Index(
                        condition=models.Q(("trashed_at__isnull", False)),
                        fields=["owner", "-trashed_at", "id"],
                        name="trash_order",
                    ),
                    models.Index(
                        condition=models.Q(("trashed_at__isnull", False)),
                        fields=["project", "-trashed_at", "id"],
                        name="project_trash",
                    ),
                    models.Index(
                        condition=models.Q(("indexed", False)), fields=["project", "trashed_at"], name="awaiting_index"
                    ),
                    models.Index(
                        condition=models.Q(("trashed_at", None)),
                        fields=["project", "index_scope", "index_language", "indexed", "passage_count", "trashed_at"],
                        name="shelf_statistics",
                    ),
                    models.Index(
                        condition=models.Q(("table_state__isnull", False)),
                        fields=["project", "trashed_at"],
                        name="with_tables",
                    ),
                    models.Index(
                        condition=models.Q(("summary_due", True)), fields=["created_at"], name="awaiting_summary"
                    ),
                    models.Index(
                        condition=models.Q(("summarizing_until__isnull", False)),
                        fields=["summarizing_until"],
                        name="summarizing",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("trashed_at", None)), fields=("project", "sha256"), name="one_copy_a_shelf"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Forwarding",
            fields=[
                ("old_id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                (
                    "successor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="forwardings", to="documents.document"
                    ),
                ),
                ("same_content", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_id", models.CharField(max_length=32)),
                ("number", models.PositiveIntegerField()),
                ("offset", models.PositiveBigIntegerField()),
                ("page", models.PositiveIntegerField(null=True)),
                ("section", models.TextField(blank=True)),
                ("table_header", models.TextField(blank=True)),
                ("text", models.TextField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("file_id", "number"), name="one_passage_a_number")],
            },
        ),
        migrations.CreateModel(
            name="PostingBlock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_id", models.CharField(max_length=32)),
                ("first_passage", models.PositiveIntegerField()),
                ("keys", models.TextField()),
                ("postings", models.BinaryField()),
            ],
            options={
                "indexes": [models.Index(fields=["file_id", "first_passage"], name="blocks_of_a_file")],
            },
        ),
        migrations.RunPython(full_text_index.create_full_text_index),
    ]
