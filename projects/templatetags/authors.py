from django import template
from django.utils.translation import gettext as _

from core.users import AuthUser
from projects import activity

register = template.Library()

register.filter("activity_in_words", activity.in_words)
register.filter("activity_detail", activity.detail_of)


@register.filter
def author_name(author: AuthUser | None) -> str:
    return author.get_username() if author else _("A deleted account")
