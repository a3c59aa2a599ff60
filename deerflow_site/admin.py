from importlib import import_module

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import Group
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_q.models import Failure, OrmQ, Schedule, Success

from deerflow_site.http.errors import error_response

admin.site.site_header = admin.site.site_title = "DeerFlow Projects"
admin.site.index_title = _("Administration")

# The accounts app has its own page for groups, and django-q's pages would let an operator queue any Python function.
import_module("django.contrib.auth.admin")
import_module("django_q.admin")
admin.site.unregister([Group, Schedule, Success, Failure, OrmQ])

# Nothing reads allauth's tables, so its pages would only mislead.
for app in apps.get_app_configs():
    if app.name.startswith("allauth."):
        import_module(f"{app.name}.admin")
        admin.site.unregister([model for model in app.get_models() if admin.site.is_registered(model)])


def without_admin_rights(request: HttpRequest) -> HttpResponse:
    """Send staff to the model settings, which is all that they may manage, and refuse everyone else."""
    if request.user.is_staff:
        messages.info(request, _("Only a superuser manages accounts and data. As staff, you can connect models."))
        return redirect("model_settings")
    return error_response(request, 403, gettext("Administration is for superusers. Ask one of them for what you need."))


def admin_index(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_staff and admin.site.get_app_list(request)):
        return without_admin_rights(request)
    return admin.site.admin_view(admin.site.index)(request)


@login_not_required
def admin_login(request: HttpRequest) -> HttpResponse:
    # The admin sends anyone who is not staff here, and logging in again would only bring them back.
    if request.user.is_authenticated and not request.user.is_staff:
        return without_admin_rights(request)
    return redirect_to_login(request.GET.get("next", "/admin/"))
