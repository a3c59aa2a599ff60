from django.urls import path, re_path

from agent import views

MODELS = "workspace/settings/model"
CONNECTION = r"(?P<connection_id>main|[0-9a-f]{32})"

urlpatterns = [
    path(MODELS, views.model_settings, name="model_settings"),
    path(f"{MODELS}/new", views.new_model, name="new_model"),
    re_path(f"^{MODELS}/new/{CONNECTION}$", views.new_model, name="new_model"),
    re_path(f"^{MODELS}/new/{CONNECTION}/(?P<model_id>[0-9a-f]{{32}})$", views.add_model, name="add_model"),
    path(f"{MODELS}/<model_id>", views.edit_model, name="edit_model"),
    path(f"{MODELS}/<model_id>/default", views.make_default, name="default_model"),
    path(f"{MODELS}/<model_id>/background", views.use_for_background, name="background_model"),
    path(f"{MODELS}/<model_id>/remove", views.remove_model, name="remove_model"),
]
