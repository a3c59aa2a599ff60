from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0003_chosen_model"),
    ]

    operations = [
        migrations.AddField(
            model_name="personalmemory",
            name="facts_dropped",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="chat_search_enabled",
            field=models.BooleanField(default=True, verbose_name="search earlier chats"),
        ),
        migrations.AddField(
            model_name="project",
            name="facts_dropped",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
    ]
