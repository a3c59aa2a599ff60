from django.contrib import admin
from django.urls import include, path

from deerflow_site.health import health

urlpatterns = [
    path("health", health),
    path("api/", include("deerflow_site.api_urls")),
    path("admin/", admin.site.urls),
    path("", include("deerflow_site.accounts.urls")),
    path("", include("conversations.urls")),
    path("", include("trash.urls")),
    path("", include("documents.urls")),
    path("", include("projects.urls")),
    path("", include("agent.urls")),
]

handler400 = "deerflow_site.errors.bad_request"
handler403 = "deerflow_site.errors.forbidden"
handler404 = "deerflow_site.errors.not_found"
handler500 = "deerflow_site.errors.server_error"
