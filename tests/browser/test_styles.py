"""A browser silently drops a rule that it cannot parse, so Chromium is asked about each one."""

import re

from django.conf import settings

# The formatter ends every declaration with ";" and every selector or at-rule with "{".
STATEMENT = re.compile(r"\s*([^{};]+)([{;])")
# Firefox's own selectors, at-rules and the steps of an animation are not checked.
IS_UNDERSTOOD = """([text, ending]) => {
  if (ending === ";") return CSS.supports(`(${text})`);
  if (text.includes("-moz-") || text.startsWith("@") || /^(from|to|[\\d%, ]+)$/.test(text)) return true;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`* { ${text} { color: red; } }`);
  return sheet.cssRules[0].cssRules.length === 1;
}"""


def not_understood(page, styles):
    found = STATEMENT.findall(re.sub(r"/\*.*?\*/", "", styles, flags=re.S))
    statements = [(text.strip(), ending) for text, ending in found]
    return page.evaluate(f"all => all.filter(each => !({IS_UNDERSTOOD})(each)).map(([text]) => text)", statements)


def test_chromium_understands_every_selector_property_and_value(chromium):
    sheets = {path.name: path.read_text("utf-8") for path in (settings.ASSETS_DIR / "static/css").glob("*.css")}
    with chromium.new_page() as page:
        assert not_understood(page, "a:hovr { colr: red; & b { width: 3; top: 0; } }") == [
            "a:hovr",
            "colr: red",
            "width: 3",
        ]
        assert sheets
        assert {name: dropped for name, styles in sheets.items() if (dropped := not_understood(page, styles))} == {}
