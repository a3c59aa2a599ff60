from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0001_initial"),
        ("trash", "0002_trashed_threads"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrashedReview",
            fields=[],
            options={
                "verbose_name": "trashed review",
                "verbose_name_plural": "trashed reviews",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("reviews.review",),
        ),
    ]
