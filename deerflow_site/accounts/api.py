from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import Input, ScopedViewSet, Text, shape
from deerflow_site.accounts import tokens
from deerflow_site.accounts.models import Token


class TokenInput(Input):
    name = Text(max_length=128)
    scopes = serializers.ListField(
        child=Text(), allow_empty=False, initial=["projects:read"], style={"choices": tokens.SCOPES}
    )
    expires_in_days = serializers.IntegerField(min_value=1, max_value=365, default=None, allow_null=True)


class TokenSerializer(serializers.ModelSerializer[Token]):
    scopes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Token
        fields = ["id", "name", "scopes", "expires_at", "last_used_at", "created_at", "revoked_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.SerializerMethodField()

    class Meta(TokenSerializer.Meta):
        fields = ["id", "name", "scopes", "expires_at", "created_at", "token"]

    def get_token(self, _token: Token) -> str:
        return str(self.context["secret"])


class TokenViewSet(ScopedViewSet):
    not_found = "Token not found"
    lookup_url_kwarg = "token_id"
    inputs = {"create": TokenInput}

    @extend_schema(responses=TokenSerializer(many=True))
    def list(self, request: Request) -> Response:
        return Response(TokenSerializer(self.user.tokens.all(), many=True).data)

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        token, secret = tokens.create_token(self.user, **self.body())
        return Response(NewTokenSerializer(token, context={"secret": secret}).data, 201)

    @extend_schema(responses=shape("TokenRevoked", message=serializers.CharField()))
    def destroy(self, request: Request, token_id: str) -> Response:
        tokens.revoke_token(self.user, token_id)
        return Response({"message": "Token revoked"})
