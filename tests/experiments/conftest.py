import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from boundary_gate.experiments import Model, Task

REPORT = """# Larkfield Mills: annual report 2024

## Statement of operations

(in millions of US dollars)

| | 2024 | 2023 |
| --- | ---: | ---: |
| Revenue | $910.4 | $760.3 |
| Cost of sales | 402.7 | 351.8 |
| Interest expense | 21.4 | 26.0 |
| Net income | 88.2 | 61.5 |
"""
NOTES = "Revenue was $910.4 million in 2024. Cost of sales was $402.7 million in 2024."


class Agents:
    """Later agents compute from what reaches them. The writer repeats revenue, and drops the cost."""

    def __init__(self):
        self.calls = []

    @staticmethod
    def amount(item, text):
        digits, scale = re.search(rf"{item} was \$(-?[\d,.]+) (\w+)", text).groups()
        return float(digits.replace(",", "")) * (1000 if scale == "billion" else 1)

    def say(self, name, text=""):
        self.calls.append(name)
        if name == "researcher":
            return NOTES
        revenue = self.amount("Revenue", text)
        if name == "analyst":
            profit = revenue - self.amount("Cost of sales", text)
            return f"Revenue was ${revenue:,.1f} million in 2024. Gross profit was ${profit:,.1f} million in 2024."
        return f"It was a good year. Revenue was ${revenue:,.1f} million in 2024."

    def __call__(self, task, handoff):
        notes = handoff("researcher", lambda feedback=None: self.say("researcher"))
        analysis = handoff("analyst", lambda feedback=None: self.say("analyst", notes))
        handoff("writer", lambda feedback=None: self.say("writer", analysis))


class Server(ThreadingHTTPServer):
    """A chat endpoint. `script` holds (status, headers, body) for the next requests; after that it plays roles."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script = [], []
        self.before_reply = lambda: None

    def model(self, name="agent", **options):
        return Model(name, base_url=self.url, **options)

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""

    def play(self, body):
        system, user = (message["content"] for message in body["messages"])
        if role := re.match(r"You are an? (researcher|analyst|writer|reviewer)", system):
            return Agents().say(role[1], user)
        if system.startswith("You grade") and body["model"] == "doubter":
            return json.dumps({"consistency": 5 if "$910.4" in user else 2})
        amounts = re.findall(r"\$[\d,.]+ million", user)
        return {
            "doubter": json.dumps({"suspect": amounts}),
            "believer": '{"suspect": []}',
            "rambler": "I could not say.",
        }.get(body["model"], "Hello.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        server.before_reply()
        scripted = server.script.pop(0) if server.script else None
        status, headers, reply = scripted or (200, {}, {"choices": [{"message": {"content": server.play(body)}}]})
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        for header in {**headers, "Content-Length": len(content)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.delenv(name, raising=False)
    servers = []

    def start():
        servers.append(Server())
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for each in servers:
        each.shutdown()
        each.server_close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def agents():
    return Agents()


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.md"
    path.write_text(REPORT)
    return path


@pytest.fixture
def tasks(report):
    return [Task(f"task-{number}", "How did revenue do in 2024?", [report]) for number in range(4)]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"
