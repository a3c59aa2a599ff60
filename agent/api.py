from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agent.catalog import Model, all_models
from core.api import ScopedViewSet, shape


class ModelSerializer(serializers.Serializer[Model]):
    id = serializers.CharField()
    name = serializers.CharField()
    title = serializers.CharField()
    context_tokens = serializers.IntegerField()
    tools = serializers.BooleanField()
    vision = serializers.BooleanField()
    search_first = serializers.BooleanField()
    is_default = serializers.BooleanField()


class ModelViewSet(ScopedViewSet):
    """The models that a run or a project can choose."""

    token_scopes = {"list": ["runs:read"]}

    @extend_schema(responses=shape("Models", models=ModelSerializer(many=True)))
    def list(self, request: Request) -> Response:
        return Response({"models": [ModelSerializer(model).data for model in all_models()]})
