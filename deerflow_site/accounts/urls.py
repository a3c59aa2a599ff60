from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from deerflow_site.accounts import views
from deerflow_site.accounts.sso import views as sso

urlpatterns = [
    path("setup/<key>", views.setup, name="setup"),
    path("invitation/<key>", views.invitation, name="invitation"),
    path("login", views.Login.as_view(), name="login"),
    path("login/sso", sso.start, name="sso_login"),
    path("login/sso/callback", sso.callback, name="sso_callback"),
    path("logout", login_not_required(views.Logout.as_view()), name="logout"),
    path("language", login_not_required(set_language), name="set_language"),
    path("workspace/settings", views.account, name="account"),
    path("workspace/settings/sso/link", sso.link, name="sso_link"),
    path("workspace/settings/sso/unlink", sso.unlink, name="sso_unlink"),
    path("workspace/settings/tokens", views.token_list, name="tokens"),
    path("workspace/settings/tokens/<token_id>/revoke", views.revoke_token, name="revoke_token"),
]
