import os
import tempfile

import pytest
from adapters.scripted import Server

# Set on import, since the frameworks read these when they are first imported.
_storage = tempfile.TemporaryDirectory()
os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    CREWAI_STORAGE_DIR=_storage.name,
    OTEL_SDK_DISABLED="true",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)


def pytest_unconfigure():
    _storage.cleanup()


@pytest.fixture
def server():
    with Server() as running:
        yield running
