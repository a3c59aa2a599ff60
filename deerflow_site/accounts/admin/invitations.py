from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.service_admin import ReadOnlyAdmin
from deerflow_site.accounts.forms import InvitationForm
from deerflow_site.accounts.invitations import create_invitation, revoke_invitation
from deerflow_site.accounts.links import public_url
from deerflow_site.accounts.models import Invitation, User


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    list_display = ("invitee", "status", "created_by", "created_at", "expires_at", "used_by")
    fields = (*list_display, "used_at", "revoked_at", "groups")
    list_filter = [("used_at", admin.EmptyFieldListFilter), "created_at"]
    list_select_related = ["created_by", "used_by"]
    search_fields = ["invitee", "created_by__username", "used_by__username"]
    actions = ["revoke"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.display(description=gettext_lazy("Status"))
    def status(self, invitation: Invitation) -> str:
        return str(invitation.state.label)

    @admin.action(description=gettext_lazy("Revoke"), permissions=["act"])
    def revoke(self, request: HttpRequest, invitations: QuerySet[Invitation]) -> None:
        self.perform(request, invitations, _("Revoked"), revoke_invitation)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = InvitationForm(request.POST if request.method == "POST" else None)
        context = self.admin_site.each_context(request) | {"opts": self.opts, "title": _("Invite someone")}
        if form.is_valid():
            invitation, key = create_invitation(cast(User, request.user), **form.cleaned_data)
            self.log_addition(request, invitation, [{"added": {}}])
            # The link goes into this response, because a message after a redirect would be stored in a cookie.
            context |= {"invitation": invitation, "link": public_url(request, reverse("invitation", args=[key]))}
            return render(request, "admin/accounts/invitation/created.html", context)
        fields = AdminForm(form, [(None, {"fields": list(form.fields)})], {})  # type: ignore[arg-type]
        context |= {"adminform": fields, "media": self.media + form.media}
        return render(request, "admin/accounts/invitation/add.html", context, status=422 if form.errors else 200)
