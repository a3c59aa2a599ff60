import django.db.models.deletion
from django.db import migrations, models

import core.ids


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0006_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexedChat",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=core.ids.new_id, editable=False, max_length=32, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=256)),
                ("through_seq", models.PositiveIntegerField(default=0)),
                ("language", models.CharField(blank=True, max_length=16)),
                ("passage_count", models.PositiveIntegerField(default=1)),
                ("open_batch_after_seq", models.PositiveIntegerField(default=0)),
                ("open_batch_first_passage", models.PositiveIntegerField(default=1)),
                (
                    "thread",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="indexed", to="conversations.thread"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ChatPassage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("seq", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="conversations.indexedchat",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("chat", "number"), name="one_chat_passage_a_number")],
            },
        ),
    ]
