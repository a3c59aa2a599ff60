import pytest

from tests.conversations.talking import use_tool


@pytest.fixture
def write(api, model, thread):
    return lambda name, content: use_tool(api, model, thread, "write_output_file", name=name, content=content)
