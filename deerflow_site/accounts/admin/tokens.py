from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.service_admin import ReadOnlyAdmin
from deerflow_site.accounts.models import Token
from deerflow_site.accounts.tokens import revoke_token


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ("name", "owner", "created_at", "last_used_at", "expires_at", "revoked_at")
    fields = ("id", *list_display, "scopes")
    list_filter = [("revoked_at", admin.EmptyFieldListFilter), "owner", "last_used_at"]
    search_fields = ["=id", "name", "owner__username"]
    actions = ["revoke"]

    @admin.action(description=gettext_lazy("Revoke"), permissions=["act"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        self.perform(request, tokens, _("Revoked"), lambda token: revoke_token(token.owner, token.pk))
