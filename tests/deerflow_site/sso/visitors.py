import re

import httpx
import yaml
from bs4 import BeautifulSoup


def write_settings(site, **oidc):
    (site.folder / "config.yaml").write_text(yaml.safe_dump({"auth": {"oidc": oidc}}))


class Visitor(httpx.Client):
    """A browser without scripts, which keeps its cookies and follows redirects."""

    def __init__(self, site):
        super().__init__(base_url=site.url, follow_redirects=True, trust_env=False, verify=False, timeout=60)

    def as_subject(self, provider_page, subject, **options):
        assert "/interaction/" in provider_page.url.path, provider_page.text
        return self.get(provider_page.url, params={"subject": subject}, **options)

    def log_in(self, subject, **query):
        return self.as_subject(self.get("/login/sso", params=query), subject)

    def way_back(self, subject):
        """Log in at the provider, and return the address that it sends the browser to."""
        resume = self.as_subject(self.get("/login/sso"), subject, follow_redirects=False).headers["Location"]
        return self.get(resume, follow_redirects=False).headers["Location"]

    def submit(self, path, **fields):
        self.get("/login")
        return self.post(path, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]})

    def link(self, subject):
        return self.as_subject(self.get(self.submit("/workspace/settings/sso/link").headers["HX-Redirect"]), subject)

    def account_page(self):
        return " ".join(BeautifulSoup(self.get("/workspace/settings").text, "lxml").get_text(" ").split())

    @property
    def username(self):
        found = re.search(r"Your username is (\S+)\.", self.account_page())
        return found and found[1]

    @property
    def groups(self):
        found = re.search(r"Your groups: (.*?) Language", self.account_page())
        return found[1].split(", ") if found else []
