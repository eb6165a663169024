import json
import os
import tempfile

import pytest
from adapters.scripted import Server, call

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


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def llm(server):
    """Makes a scripted CrewAI model."""
    from crewai import LLM

    def make(name, *replies):
        server.scripts[name] = replies or ("Noted.",)
        return LLM(model=name, provider="openai", base_url=server.url, api_key="none")

    return make


@pytest.fixture
def job(llm):
    """Makes a CrewAI task, with an agent that follows a script."""
    from crewai import Agent, Task

    def make(role, *replies, tools=(), description=None, **settings):
        agent = Agent(role=role, goal="Help.", backstory="You help.", llm=llm(role, *replies), tools=list(tools))
        return Task(description=description or f"Work as the {role}.", expected_output="Text.", agent=agent, **settings)

    return make


@pytest.fixture(params=["native", "text"])
def uses(request, monkeypatch, llm):
    """A reply that calls a tool, in either of CrewAI's two ways."""
    if request.param == "native":
        return call
    monkeypatch.setattr(type(llm("any")), "supports_function_calling", lambda _: False)
    return lambda name, arguments=None: f"Thought: Use it.\nAction: {name}\nAction Input: {json.dumps(arguments or {})}"
