"""The icons and colours that a project can have."""

from django.utils.translation import gettext_lazy as _

from projects.models import Project

ICONS = {
    "folder": _("Folder"),
    "briefcase": _("Briefcase"),
    "book-open": _("Book"),
    "academic-cap": _("Study"),
    "beaker": _("Research"),
    "code-bracket": _("Code"),
    "chart-bar": _("Chart"),
    "scale": _("Law"),
    "light-bulb": _("Idea"),
    "rocket-launch": _("Rocket"),
    "globe-alt": _("Globe"),
    "heart": _("Heart"),
}
COLORS = {
    "gray": _("Grey"),
    "blue": _("Blue"),
    "teal": _("Teal"),
    "green": _("Green"),
    "amber": _("Amber"),
    "red": _("Red"),
    "pink": _("Pink"),
    "violet": _("Violet"),
}


def appearance_of(project: Project) -> dict[str, str]:
    """API clients can put anything into `presentation`, so an unknown icon or colour gets the default."""
    icon, color = (str(project.presentation.get(key)) for key in ("icon", "color"))
    return {"icon": icon if icon in ICONS else "folder", "color": color if color in COLORS else "gray"}
