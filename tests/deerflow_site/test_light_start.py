import subprocess
import sys

from tests.servers import Installation


def test_a_server_on_sqlite_and_disk_loads_no_client_of_other_services(tmp_path):
    code = "import sys, deerflow_site.asgi, deerflow_site.urls; print(*sys.modules)"
    site = Installation(tmp_path, backends={})
    loaded = subprocess.run([sys.executable, "-c", code], env=site.env, capture_output=True, text=True, check=True)
    assert "rest_framework.serializers" in loaded.stdout.split()
    assert not {"allauth", "boto3", "httpx2", "jwt", "oauthlib"} & set(loaded.stdout.split())
