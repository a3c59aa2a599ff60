"""The real settings on a throwaway data folder.

DEERFLOW_TEST_DATABASE_URL and DEERFLOW_TEST_STORAGE_URL choose PostgreSQL and S3. An installation's own
DEERFLOW_* variables are dropped, so that the tests can never touch its data.
"""

import atexit
import os
import shutil
import tempfile
import uuid

for key in [key for key in os.environ if key.startswith("DEERFLOW_") and not key.startswith("DEERFLOW_TEST_")]:
    del os.environ[key]
os.environ["DEERFLOW_DATA_DIR"] = tempfile.mkdtemp(prefix="deerflow-tests-")
atexit.register(shutil.rmtree, os.environ["DEERFLOW_DATA_DIR"], ignore_errors=True)
if url := os.environ.get("DEERFLOW_TEST_DATABASE_URL"):
    os.environ["DEERFLOW_DATABASE_URL"] = url
if url := os.environ.get("DEERFLOW_TEST_STORAGE_URL"):
    os.environ["DEERFLOW_STORAGE_URL"] = f"{url}/{uuid.uuid4().hex}"

from deerflow_site.settings import *  # noqa: E402, F403
from deerflow_site.settings import DATA_DIR, DATABASES  # noqa: E402

# Threads cannot share an in-memory SQLite database.
DATABASES["default"]["TEST"] = {
    "NAME": f"test_{uuid.uuid4().hex}" if "DEERFLOW_DATABASE_URL" in os.environ else str(DATA_DIR / "test.sqlite3")
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
