from deerflow_site.accounts.admin import groups, invitations, tokens, users

__all__ = ["groups", "invitations", "tokens", "users"]
