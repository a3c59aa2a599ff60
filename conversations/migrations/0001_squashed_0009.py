"""For a new database: the tables as the migrations in `replaces` leave them, in a fraction of their time."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import conversations.models
import core.ids


class Migration(migrations.Migration):
    replaces = [
        ("conversations", "0001_initial"),
        ("conversations", "0002_indexed_files"),
        ("conversations", "0003_readings"),
        ("conversations", "0004_chosen_model"),
        ("conversations", "0005_tables"),
        ("conversations", "0006_versions"),
        ("conversations", "0007_chat_index"),
        ("conversations", "0008_deleted_threads"),
        ("conversations", "0009_index_chats_anew"),
    ]

    initial = True

    dependencies = [
        ("accounts", "__first__"),
        ("projects", "0002_labels"),
    ]

    operations = [
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=conversations.models.new_uuid,
                        editable=False,
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threads",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="threads",
                        to="projects.project",
                        verbose_name="project",
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=256, verbose_name="title")),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("pinned", models.BooleanField(default=False, verbose_name="pinned")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("idle", "Idle"),
                            ("busy", "Busy"),
                            ("interrupted", "Interrupted"),
                            ("error", "Error"),
                        ],
                        default="idle",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=32)),
                ("last_seq", models.PositiveIntegerField(default=0)),
                ("line_end", models.PositiveIntegerField(blank=True, null=True)),
                ("has_versions", models.BooleanField(db_default=False, default=False)),
                ("revision", models.PositiveIntegerField(db_default=0, default=0)),
                ("uploads_sent_until", models.DateTimeField(blank=True, null=True)),
                ("summary", models.TextField(blank=True)),
                ("summary_through", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("is_deleted", models.BooleanField(db_default=False, default=False, editable=False)),
            ],
            options={
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
                "ordering": ["-pinned", "-updated_at", "-id"],
                "indexes": [
                    models.Index(fields=["owner", "-pinned", "-updated_at", "-id"], name="threads_of_owner"),
                    models.Index(fields=["project", "-pinned", "-updated_at", "-id"], name="threads_of_project"),
                    models.Index(
                        condition=models.Q(("project", None)),
                        fields=["owner", "project", "-pinned", "-updated_at", "-id"],
                        name="unassigned_threads",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SavedSummary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "thread",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="saved_summaries",
                        to="conversations.thread",
                    ),
                ),
                ("through", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("thread", "through"), name="one_summary_a_seq")],
            },
        ),
        migrations.CreateModel(
            name="Extraction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="extractions",
                        to="conversations.thread",
                        verbose_name="conversation",
                    ),
                ),
                ("success", models.BooleanField(null=True, verbose_name="succeeded")),
                ("project_memory_apply_success", models.BooleanField(null=True, verbose_name="project memory written")),
                ("kept", models.PositiveIntegerField(default=0, verbose_name="facts kept")),
                (
                    "dropped",
                    models.JSONField(
                        default=dict, help_text="How many facts were dropped, by reason.", verbose_name="facts dropped"
                    ),
                ),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
            ],
            options={
                "verbose_name": "memory extraction",
                "verbose_name_plural": "memory extractions",
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=conversations.models.new_uuid,
                        editable=False,
                        max_length=36,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="conversations.thread",
                        verbose_name="conversation",
                    ),
                ),
                ("assistant_id", models.CharField(max_length=128, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("success", "Success"),
                            ("error", "Error"),
                            ("timeout", "Timeout"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="running",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("stop_reason", models.CharField(max_length=32, null=True, verbose_name="stop reason")),
                ("metadata", models.JSONField(default=dict)),
                ("multitask_strategy", models.CharField(default="reject", max_length=16)),
                ("stream_modes", models.JSONField(default=list)),
                ("total_input_tokens", models.PositiveBigIntegerField(default=0, verbose_name="input tokens")),
                ("total_output_tokens", models.PositiveBigIntegerField(default=0, verbose_name="output tokens")),
                ("llm_call_count", models.PositiveIntegerField(default=0, verbose_name="model calls")),
                ("message_count", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
                ("draft", models.JSONField(null=True)),
                ("stop_requested", models.BooleanField(default=False)),
                ("heartbeat_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("project_memory_revision", models.PositiveIntegerField(null=True)),
                ("personal_memory_revision", models.PositiveIntegerField(null=True)),
                (
                    "extraction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="conversations.extraction",
                        verbose_name="memory extraction",
                    ),
                ),
            ],
            options={
                "verbose_name": "run",
                "verbose_name_plural": "runs",
                "ordering": ["-created_at", "-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "running")), fields=("thread",), name="one_run_at_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="conversations.thread",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="conversations.run",
                    ),
                ),
                ("seq", models.PositiveIntegerField()),
                (
                    "event_type",
                    models.CharField(
                        choices=[
                            ("llm.human.input", "Human"),
                            ("llm.ai.response", "Ai"),
                            ("llm.tool.result", "Tool"),
                            ("run.start", "Start"),
                            ("run.end", "End"),
                            ("run.error", "Error"),
                            ("context:memory", "Context"),
                        ],
                        max_length=32,
                    ),
                ),
                ("category", models.CharField(max_length=16)),
                ("content", models.JSONField()),
                ("metadata", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_current", models.BooleanField(db_default=True, default=True)),
                ("follows", models.PositiveIntegerField(null=True)),
                ("left_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["seq"],
                "indexes": [
                    models.Index(
                        condition=models.Q(("follows__isnull", False)), fields=["thread", "follows"], name="forks"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("thread", "seq"), name="one_event_a_seq")],
            },
        ),
        migrations.CreateModel(
            name="ThreadFile",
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
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="conversations.thread",
                    ),
                ),
                ("kind", models.CharField(choices=[("upload", "Upload"), ("output", "Output")], max_length=16)),
                ("message_seq", models.PositiveIntegerField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("thread", "kind", "name"), name="one_file_a_name")],
            },
        ),
        migrations.CreateModel(
            name="IndexedChat",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=core.ids.new_id, editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="indexed", to="conversations.thread"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=256)),
                ("through_seq", models.PositiveIntegerField(default=0)),
                ("language", models.CharField(blank=True, max_length=16)),
                ("passage_count", models.PositiveIntegerField(default=1)),
                ("open_batch_after_seq", models.PositiveIntegerField(default=0)),
                ("open_batch_first_passage", models.PositiveIntegerField(default=1)),
            ],
        ),
        migrations.CreateModel(
            name="ChatPassage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="conversations.indexedchat",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("seq", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("chat", "number"), name="one_chat_passage_a_number")],
            },
        ),
    ]
