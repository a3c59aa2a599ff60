"""For a new database: the tables as the migrations in `replaces` leave them, in a fraction of their time."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.ids


class Migration(migrations.Migration):
    replaces = [
        ("projects", "0001_initial"),
        ("projects", "0002_labels"),
        ("projects", "0003_chosen_model"),
        ("projects", "0004_chat_search_and_dropped_facts"),
    ]

    initial = True

    dependencies = [
        ("accounts", "__first__"),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                ("memory_enabled", models.BooleanField(default=True)),
                ("memory_revision", models.PositiveIntegerField(default=0, editable=False)),
                ("facts_dropped", models.PositiveIntegerField(default=0, editable=False)),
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
                        related_name="projects",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                ("name", models.CharField(max_length=128, verbose_name="name")),
                ("instructions", models.TextField(blank=True, verbose_name="instructions")),
                ("presentation", models.JSONField(blank=True, default=dict, verbose_name="presentation")),
                ("model", models.CharField(blank=True, max_length=32)),
                ("chat_search_enabled", models.BooleanField(default=True, verbose_name="search earlier chats")),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Active"), ("archived", "Archived")],
                        default="active",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="updated")),
            ],
            options={
                "verbose_name": "project",
                "verbose_name_plural": "projects",
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="PersonalMemory",
            fields=[
                ("memory_enabled", models.BooleanField(default=True)),
                ("memory_revision", models.PositiveIntegerField(default=0, editable=False)),
                ("facts_dropped", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fact",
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
                ("content", models.CharField(max_length=300)),
                ("source_thread_id", models.CharField(max_length=64, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
    ]
