import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def keep_uploads_readable(apps: Apps, _schema_editor: object) -> None:
    """Until now an upload needed no message. One that a run could already read counts as sent."""
    files, runs = (apps.get_model("conversations", name).objects for name in ("ThreadFile", "Run"))
    unnamed = files.filter(kind="upload", message_seq=None).values("thread_id")
    last_run = runs.filter(thread=models.OuterRef("pk")).order_by("-created_at").values("created_at")[:1]
    threads = apps.get_model("conversations", "Thread").objects.filter(pk__in=unnamed)
    threads.update(uploads_sent_until=models.Subquery(last_run))


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0005_tables"),
    ]

    operations = [
        migrations.CreateModel(
            name="SavedSummary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("through", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="follows",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="is_current",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="event",
            name="left_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="has_versions",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="thread",
            name="line_end",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="thread",
            name="revision",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="thread",
            name="uploads_sent_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("follows__isnull", False)), fields=["thread", "follows"], name="forks"
            ),
        ),
        migrations.AddField(
            model_name="savedsummary",
            name="thread",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="saved_summaries",
                to="conversations.thread",
            ),
        ),
        migrations.AddConstraint(
            model_name="savedsummary",
            constraint=models.UniqueConstraint(fields=("thread", "through"), name="one_summary_a_seq"),
        ),
        migrations.RunPython(keep_uploads_readable, migrations.RunPython.noop),
    ]
