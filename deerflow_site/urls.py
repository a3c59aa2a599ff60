from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path

from core import icons
from deerflow_site.accounts.views import Logout
from deerflow_site.admin import admin_index, admin_login
from deerflow_site.http.health import health

urlpatterns = [
    path("health", health),
    path("api/", include("deerflow_site.api_urls")),
    # The admin uses our login and logout, so that every login is throttled and every logout removes drafts.
    path("admin/login/", admin_login),
    path("admin/logout/", login_not_required(Logout.as_view())),
    path("admin/", admin_index),
    path("admin/", admin.site.urls),
    path("", include("deerflow_site.accounts.urls")),
    path("", include("transfer.urls")),
    path("", include("conversations.urls")),
    path("", include("trash.urls")),
    path("", include("reviews.urls")),
    path("", include("documents.urls")),
    path("", include("projects.urls")),
    path("", include("agent.urls")),
    path("icons.svg", icons.serve_sprite, name="icons"),
    path("favicon.ico", icons.favicon),
]

handler400 = "deerflow_site.http.errors.bad_request"
handler403 = "deerflow_site.http.errors.forbidden"
handler404 = "deerflow_site.http.errors.not_found"
handler500 = "deerflow_site.http.errors.server_error"
