import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("documents", "0010_table_names_and_corrections"),
        ("projects", "0005_versions_and_trash"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=core.ids.new_id, editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=128, verbose_name="name")),
                ("table_name", models.CharField(max_length=100)),
                ("folder", models.TextField(null=True, verbose_name="folder")),
                ("model", models.CharField(blank=True, max_length=32)),
                ("last_model", models.CharField(blank=True, max_length=32)),
                ("language", models.CharField(blank=True, max_length=16)),
                ("run_id", models.CharField(blank=True, max_length=36)),
                (
                    "status",
                    models.CharField(
                        choices=[("running", "Running"), ("stopped", "Stopped"), ("done", "Done")],
                        default="stopped",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("cause", models.TextField(blank=True, verbose_name="cause")),
                ("paused_until", models.DateTimeField(null=True)),
                ("failures_in_a_row", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0, verbose_name="tokens in")),
                ("cached_tokens", models.PositiveBigIntegerField(default=0, verbose_name="cached")),
                ("output_tokens", models.PositiveBigIntegerField(default=0, verbose_name="tokens out")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("started_at", models.DateTimeField(null=True)),
                ("trashed_at", models.DateTimeField(null=True, verbose_name="trashed")),
                ("is_erased", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="reviews",
                        to="projects.project",
                        verbose_name="project",
                    ),
                ),
            ],
            options={
                "verbose_name": "review",
                "verbose_name_plural": "reviews",
                "ordering": ["-created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=core.ids.new_id, editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("question", models.TextField(verbose_name="question")),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("number", "Number"),
                            ("date", "Date"),
                            ("boolean", "Yes or no"),
                            ("choice", "Choice"),
                        ],
                        default="text",
                        max_length=8,
                        verbose_name="type",
                    ),
                ),
                ("choices", models.JSONField(default=list, verbose_name="choices")),
                ("version", models.PositiveIntegerField(default=1)),
                ("is_removed", models.BooleanField(default=False)),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="columns", to="reviews.review"
                    ),
                ),
            ],
            options={
                "verbose_name": "column",
                "verbose_name_plural": "columns",
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text_signature", models.CharField(blank=True, max_length=64)),
                ("is_replaced", models.BooleanField(default=False)),
                ("is_due", models.BooleanField(default=False)),
                ("progress", models.JSONField(null=True)),
                ("claim", models.CharField(blank=True, max_length=32)),
                ("claimed_until", models.DateTimeField(null=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.document"
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="reviews.review",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cell",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "answer_status",
                    models.CharField(
                        choices=[
                            ("found", "Found"),
                            ("absent", "Not in the document"),
                            ("unverified", "Unverified"),
                            ("failed", "Failed"),
                            ("pending", "Pending"),
                            ("corrected", "Corrected"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("answer", models.JSONField(null=True)),
                ("quote", models.TextField(blank=True)),
                ("page", models.PositiveIntegerField(null=True)),
                ("offset", models.PositiveBigIntegerField(null=True)),
                ("length", models.PositiveIntegerField(default=0)),
                ("findings", models.JSONField(default=list)),
                ("cause", models.TextField(blank=True)),
                ("is_worth_retrying", models.BooleanField(default=False)),
                ("is_corrected", models.BooleanField(default=False)),
                ("correction", models.JSONField(null=True)),
                (
                    "changed_since_correction",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("replaced", "The document was replaced after this correction."),
                            ("reworded", "The question was changed after this correction."),
                        ],
                        max_length=8,
                    ),
                ),
                ("is_checked", models.BooleanField(default=False)),
                (
                    "column",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cells", to="reviews.column"
                    ),
                ),
                (
                    "row",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="reviews.row",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(condition=models.Q(("status", "running")), fields=["status"], name="running_reviews"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(fields=("project", "table_name"), name="one_review_a_table_name"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(condition=models.Q(("is_due", True)), fields=["review", "id"], name="due_rows"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(
                condition=models.Q(("claimed_until__isnull", False)), fields=["claimed_until"], name="claimed_rows"
            ),
        ),
        migrations.AddConstraint(
            model_name="row",
            constraint=models.UniqueConstraint(fields=("review", "document"), name="one_row_a_document"),
        ),
        migrations.AddConstraint(
            model_name="cell",
            constraint=models.UniqueConstraint(fields=("row", "column"), name="one_cell_a_place"),
        ),
    ]
