import gzip
import socket
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from samples import run_sample

from boundary_gate.model.errors import LimitError, SettingError, SourceError
from boundary_gate.model.limits import Limits
from boundary_gate.sources.source import Source

TABLE = b"depot,vans\nLeeds,25\nYork,15\n"
SECRET = "opensesame"
PAGES = {
    "/fleet": (200, {"Content-Type": "text/csv"}, TABLE),
    "/fleet.json": (200, {"Content-Type": "application/octet-stream"}, b'{"vans": 40}'),
    "/page": (200, {"Content-Type": "text/html; charset=iso-8859-15"}, b"Rent was \xa4900<sup>1</sup>."),
    "/missing": (404, {}, b"We have 0 such pages."),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/cut": (200, {"Content-Length": "900"}, TABLE),
    "/huge": (200, {"Content-Length": "9000000000"}, b""),
    "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"1" * 500_000)),
    "/zipped.csv": (200, {"Content-Encoding": "gzip"}, gzip.compress(TABLE[:9]) + gzip.compress(TABLE[9:])),
    "/half.csv": (200, {"Content-Encoding": "gzip"}, gzip.compress(TABLE)[:-12]),
    "/paged.csv": (200, {"Link": '</paged.csv?page=2>; rel="next"'}, TABLE),
    "/article": (200, {"Link": '</other>; rel="next"', "Content-Type": "text/html"}, b"<p>We run 40 vans.</p>"),
    "/queued": (202, {}, b'{"eta_seconds": 30}'),
    "/report.pdf": (302, {"Location": "/welcome"}, b""),
    "/home": (302, {"Location": "/welcome"}, b""),
    "/welcome": (200, {"Content-Type": "text/html"}, b"<html><p>We run 40 vans.</p></html>"),
    "/busy": (429, {"Retry-After": "0"}, b""),
    "/closed": (429, {"Retry-After": "3600"}, b""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        path, _, query = self.path.partition("?")
        status, headers, body = (
            (302, {"Location": unquote(query)}, b"") if path == "/go" else PAGES.get(path, (200, {}, b""))
        )
        if query == "once" and len(self.server.seen) > 1:
            status, headers, body = PAGES["/fleet"]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            while path in ("/endless", "/drip"):
                self.wfile.write(b"1" * 10_000 if path == "/endless" else b"1")
                time.sleep(0.01)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def server():
    with serving() as started:
        yield started


@pytest.mark.parametrize(
    ("path", "figures"),
    [("/fleet", [(25, None), (15, None)]), ("/fleet.json", [(40, None)]), ("/page", [(900, "EUR")])],
)
def test_a_download_is_read_in_its_format_and_encoding(server, path, figures):
    assert [(fact.value, fact.unit) for fact in Source.from_url(server.url + path).facts()] == figures


def test_the_sample_in_the_docs(server):
    names = run_sample("sources.md", "from_url", Source=Source, url=f"{server.url}/fleet", token=SECRET)
    assert [fact.value for fact in names["filing"].facts()] == [25, 15]
    assert server.seen[0][1]["Authorization"] == f"Bearer {SECRET}"


def test_secrets_are_sent_and_not_kept(server):
    url = server.url.replace("//", f"//user:{SECRET}@") + f"/fleet?key={SECRET}#{SECRET}"
    source = Source.from_url(url, headers={"X-Key": SECRET})
    ((path, headers),) = server.seen
    assert (path, headers["X-Key"], headers["Authorization"][:5]) == (f"/fleet?key={SECRET}", SECRET, "Basic")
    assert source.name == source.facts()[0].source == server.url + "/fleet"


def test_headers_follow_a_redirect_only_within_the_site(server):
    Source.from_url(server.url + "/go?/fleet", headers={"X-Key": SECRET})
    assert server.seen[-1][1]["X-Key"] == SECRET
    with serving() as other:
        source = Source.from_url(f"{server.url}/go?{other.url}/fleet", headers={"X-Key": SECRET})
        assert "X-Key" not in other.seen[0][1]
    assert len(source.facts()) == 2


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/missing", "404 Not Found"), ("/loop", "redirects more than"), ("/cut", "cut short"), ("/blank", "is empty")],
)
def test_a_failure_is_named_without_secrets(server, path, cause):
    with pytest.raises(SourceError, match=cause) as caught:
        Source.from_url(server.url.replace("//", f"//user:{SECRET}@") + f"{path}?key={SECRET}")
    assert str(caught.value).startswith(server.url + path)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("path", ["/huge", "/endless", "/packed"])
def test_a_download_stops_at_the_size_limit(server, path):
    with pytest.raises(LimitError, match="max_bytes"):
        Source.from_url(server.url + path, limits=Limits(max_bytes=50_000))


def test_the_timeout_covers_the_whole_download(server):
    with pytest.raises(SourceError, match=r"did not arrive within 0\.2 seconds"):
        Source.from_url(server.url + "/drip", timeout=0.2)


def test_a_port_that_is_not_listening():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(SourceError, match=r"cannot be reached|did not arrive"):
            Source.from_url(f"http://127.0.0.1:{reserved.getsockname()[1]}/fleet", timeout=5)


def test_only_http_is_followed(server, tmp_path):
    (tmp_path / "a.csv").write_bytes(TABLE)
    other_scheme = server.url.replace("http", "ftp")
    for url in [(tmp_path / "a.csv").as_uri(), other_scheme, "fleet.csv", "http://", f"{server.url}/go?{other_scheme}"]:
        with pytest.raises(SourceError, match="http"):
            Source.from_url(url)


@pytest.mark.parametrize("options", [{"timeout": 0}, {"headers": {"X-Key": 5}}, {"headers": {"X-Key": SECRET + "\n"}}])
def test_a_bad_option_is_a_setting_error(server, options):
    with pytest.raises(SettingError) as caught:
        Source.from_url(server.url + "/fleet", **options)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/half.csv", "cut short"),
        ("/paged.csv", "one page of several"),
        ("/queued", "202 Accepted"),
        ("/report.pdf", "redirects to a web page"),
    ],
)
def test_a_part_or_a_stand_in_is_not_the_source(server, path, cause):
    with pytest.raises(SourceError, match=cause):
        Source.from_url(server.url + path)


@pytest.mark.parametrize(("path", "total"), [("/zipped.csv", 40), ("/article", 40), ("/home", 40), ("/busy?once", 40)])
def test_whole_replies_that_look_like_those(server, path, total):
    assert sum(fact.value for fact in Source.from_url(server.url + path).facts()) == total


@pytest.mark.parametrize(("path", "requests"), [("/busy", 3), ("/closed", 1)])
def test_a_busy_server_is_asked_again_only_while_there_is_time(server, path, requests):
    with pytest.raises(SourceError, match="429"):
        Source.from_url(server.url + path)
    assert len(server.seen) == requests


def test_a_password_follows_a_redirect_on_its_own_host_and_a_user_agent_on_any(server):
    start = server.url.replace("//", f"//ann:{SECRET}@")
    with serving() as other:
        for target in (server, other):
            Source.from_url(f"{start}/go?{target.url}/fleet", headers={"User-Agent": "audit"})
        sent = [
            (host.seen[at][1]["User-Agent"], "Authorization" in host.seen[at][1])
            for host, at in [(server, 1), (other, 0)]
        ]
    assert sent == [("audit", True), ("audit", False)]
