from django.urls import path
from django.views.generic import RedirectView

urlpatterns = [path("workspace/settings/model", RedirectView.as_view(url="/"), name="model_settings")]
