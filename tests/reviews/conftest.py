import pytest

from tests.reviews.reviewing import knowing


@pytest.fixture
def model(model, configure):
    configure(projects={"summaries_enabled": False}, memory={"enabled": False})
    model.otherwise = knowing()
    return model
