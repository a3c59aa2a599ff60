from typing import Any

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id


class User(AbstractUser):
    # Stored files lie under this id. It is random, so another installation's sweep never walks their folder.
    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The admin and the model settings ask for staff status, and a superuser may use both.
        self.is_staff = self.is_staff or self.is_superuser
        super().save(*args, **kwargs)


class Token(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=128)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = models.JSONField(_("scopes"))
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    last_used_at = models.DateTimeField(_("last used"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    class Meta:
        verbose_name = _("token")
        verbose_name_plural = _("tokens")
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A link that creates one account."""

    class State(models.TextChoices):
        OPEN = "open", _("Not used yet")
        USED = "used", _("Used")
        REVOKED = "revoked", _("Revoked")
        EXPIRED = "expired", _("Expired")

    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    invitee = models.CharField(_("invitee"), max_length=128)
    groups = models.ManyToManyField(Group, blank=True, related_name="+", verbose_name=_("groups"))
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("invited by"))
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"))
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)
    used_at = models.DateTimeField(_("accepted"), null=True, blank=True)
    used_by = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("account")
    )

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.invitee

    @property
    def state(self) -> State:
        if self.used_at:
            return self.State.USED
        # A former administrator could otherwise come back through a link that they had kept.
        if self.revoked_at or not (self.created_by and self.created_by.is_active and self.created_by.is_superuser):
            return self.State.REVOKED
        return self.State.EXPIRED if self.expires_at <= timezone.now() else self.State.OPEN


class Identity(models.Model):
    """Who a user is at the OpenID Connect provider."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=512)
    subject = models.CharField(max_length=255)
    # These are the user's groups that the provider gave, and so the only ones that it may take away.
    groups = models.ManyToManyField(Group, related_name="identities")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_for_each_subject")]

    def __str__(self) -> str:
        return f"{self.subject} ({self.issuer})"


class LoginAttempt(models.Model):
    """A login that failed, or is being checked."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"
