from importlib import import_module

from django.contrib import admin
from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _
from django_q.models import Failure, OrmQ, Schedule, Success

admin.site.site_header = admin.site.site_title = "DeerFlow Projects"
admin.site.index_title = _("Administration")

# Groups grant nothing here, and django-q's pages would let an operator queue any Python function.
import_module("django.contrib.auth.admin")
import_module("django_q.admin")
admin.site.unregister([Group, Schedule, Success, Failure, OrmQ])
