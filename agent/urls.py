from django.urls import path

from agent import views

urlpatterns = [path("workspace/settings/model", views.model_settings, name="model_settings")]
