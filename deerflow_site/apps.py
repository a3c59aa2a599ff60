from importlib import import_module

from django.apps import AppConfig

from core.imports import standing_in

# DRF loads these whenever they are installed, for features that we do not use. They would be a sixth of every start.
UNUSED_BY_THE_API = ["django.contrib.postgres", "requests"]


class SiteConfig(AppConfig):
    name = "deerflow_site"

    def import_models(self) -> None:
        with standing_in(dict.fromkeys(UNUSED_BY_THE_API)):
            import_module("rest_framework.compat")
        super().import_models()
