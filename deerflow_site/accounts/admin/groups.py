from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from deerflow_site.accounts.admin.memberships import MembershipAdmin
from deerflow_site.accounts.deleting import DELETED_USER_SUFFIX
from deerflow_site.accounts.forms import Chooser
from deerflow_site.accounts.groups import change_groups, delete_group
from deerflow_site.accounts.models import Identity, User


class GroupForm(forms.ModelForm[Group]):
    users = forms.ModelMultipleChoiceField(
        User.objects.exclude(username__endswith=DELETED_USER_SUFFIX).order_by("username"),
        label=_("Users"),
        required=False,
        widget=Chooser(_("users"), is_stacked=False),
    )

    class Meta:
        model = Group
        fields = ["name"]
        help_texts = {"name": _("With single sign-on, people who have a group of this name at the provider join it.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["users"] = list(self.instance.user_set.values_list("pk", flat=True))


@admin.register(Group)
class GroupAdmin(MembershipAdmin):
    deletion_means = _("deleted. Its users keep their accounts, and lose what was shared with the group")
    membership_field = "users"
    form = GroupForm
    fields = ["name", "users"]
    list_display = ["name", "user_count", "from_provider"]
    list_filter = ["user"]
    search_fields = ["name", "user__username"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return Group.objects.order_by("name").annotate(
            user_count=Count("user", distinct=True),
            from_provider=Exists(Identity.objects.filter(groups=OuterRef("pk"))),
        )

    @admin.display(description=_("Users"), ordering="user_count")
    def user_count(self, group: Any) -> int:
        return int(group.user_count)

    @admin.display(description=_("Filled by single sign-on"), boolean=True)
    def from_provider(self, group: Any) -> bool:
        return bool(group.from_provider)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        # Users are locked in one order, so that two operators cannot deadlock.
        for user in sorted([*form.added, *form.removed], key=attrgetter("pk")):
            if user in form.added:
                change_groups(user, add=[form.instance])
            else:
                change_groups(user, remove=[form.instance])

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        delete_group(obj)
