import os
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext

from deerflow_site import environment
from deerflow_site.config import MIB, LiveConfig

django_stubs_ext.monkeypatch()

SITE_DIR = Path(__file__).resolve().parent
# A wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS_DIR = SITE_DIR / "bundled" if (SITE_DIR / "bundled").is_dir() else SITE_DIR.parent
DATA_DIR = environment.data_dir()
CONFIG = LiveConfig(DATA_DIR / "config.yaml")

DEBUG = os.environ.get("DEERFLOW_DEBUG", "").lower() in {"1", "true"}
SECRET_KEY = environment.secret_key(DATA_DIR)
DATABASES = {"default": environment.database(DATA_DIR)}
STORAGES = environment.storages(DATA_DIR)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PUBLIC_URL = os.environ.get("DEERFLOW_PUBLIC_URL", "").rstrip("/")
TRUSTED_PROXIES = os.environ.get("DEERFLOW_TRUSTED_PROXIES", "")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"] if _public.hostname else ["*"]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two ask for HSTS on subdomains and for preloading, which would bind sites that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "deerflow_site",
    "deerflow_site.accounts",
    "transfer",
    "trash",
    "conversations",
    "reviews",
    "documents",
    "projects",
    "agent",
    "core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "heroicons",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "deerflow_site.http.full_disk.FullDiskMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "deerflow_site.http.middleware.PageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "deerflow_site.http.middleware.LoginMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "deerflow_site.http.errors.ErrorMiddleware",
]

# allauth costs time and memory, so only an installation that uses it loads it. Its tables stay empty, because
# accounts.Identity holds who is who. That is why users can still be deleted after it is switched off.
if CONFIG.auth.oidc.issuer:
    INSTALLED_APPS += ["allauth.account", "allauth.socialaccount"]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

ROOT_URLCONF = "deerflow_site.urls"

TEMPLATES_DIR = ASSETS_DIR / "templates"
TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A template under APP/fills extends a lower app's template of the same name, and fills the blocks it offers.
        "DIRS": [
            *(TEMPLATES_DIR / app / "fills" for app in ("transfer", "conversations", "reviews", "documents")),
            TEMPLATES_DIR,
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

if DEBUG:
    # Django caches templates unless told otherwise, and only its own development server clears that cache.
    loaders = [f"django.template.loaders.{name}.Loader" for name in ("filesystem", "app_directories")]
    TEMPLATES[0]["APP_DIRS"] = False
    TEMPLATES[0]["OPTIONS"]["loaders"] = loaders

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
# WhiteNoise streams synchronously, so under ASGI Django reads each file whole. They are small.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
CSRF_FAILURE_VIEW = "deerflow_site.http.errors.csrf_failure"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [SITE_DIR / "locale"]
TIME_ZONE = "UTC"

# A form spends up to 12 bytes on a character, and the longest message must fit. http.body_limit has the other caps.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * MIB
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
FILE_UPLOAD_MAX_MEMORY_SIZE = MIB

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "deerflow_site.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["deerflow_site.accounts.authentication.HasScopes"],
    "DEFAULT_PARSER_CLASSES": [
        "deerflow_site.http.parsers.BoundedJSONParser",
        "deerflow_site.http.parsers.FormOrJSONParser",
        "deerflow_site.http.parsers.ExactNameMultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": [
        "rest_framework.renderers.JSONRenderer",
        "deerflow_site.http.browsable.BrowsableRenderer",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "deerflow_site.http.parsers.JSONUnlessBrowsing",
    "DEFAULT_SCHEMA_CLASS": "deerflow_site.http.schema.Schema",
    "EXCEPTION_HANDLER": "deerflow_site.http.errors.api_exception_handler",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "DeerFlow Projects",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay inline: as shared components, those that fields of two names have in common would clash.
    "POSTPROCESSING_HOOKS": [],
}

# These tasks resume work that waited for a project's model. They are named here because `projects` lies below them.
TASKS_AFTER_CHOOSING_A_MODEL = ["documents.tasks.resume_summaries", "conversations.tasks.resume_memory"]
# `documents` lies below `reviews`, and calls these: after a replacement or a merge, after a move, and for its tables.
AFTER_FORWARDING = "reviews.succession.follow"
AFTER_MOVING_FOLDERS = "reviews.succession.follow_folders"
COMPUTED_TABLES = "reviews.table.tables_of"
# `projects` calls these with the locked project. The last one takes the quota's lock, which no other may follow.
AFTER_CHANGING_MEMBERS = ["conversations.leaving.follow_members", "reviews.succession.follow_members"]
AFTER_HANDING_OVER = ["reviews.succession.follow_owner", "documents.ownership.follow_owner"]

# This is one more than there are slow lanes, so that users' files always have a worker.
TASK_WORKERS = 5
Q_CLUSTER = {
    "name": "deerflow",
    "orm": "default",
    "scheduler": False,
    "workers": TASK_WORKERS,
    "queue_limit": TASK_WORKERS,
    "timeout": 2400,  # Longer than the converter waits for a parser that hangs.
    "retry": 3000,  # This must only exceed the timeout, because process/task_delivery.py sets its own leases.
    "save_limit": -1,
    "recycle": 10_000,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
