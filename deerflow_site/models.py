from django.db import models


class SecretKeyCheck(models.Model):
    """One row, by which machines that share a database notice that they do not share a secret key."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.fingerprint
