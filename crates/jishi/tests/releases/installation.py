"""A release's server, with its database and a neighbour that stands in for a webhook and an SMS gateway."""

import base64
import json
import socket
import sqlite3
import subprocess
import threading
import time
import urllib.error
import urllib.request
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ADMIN_TOKEN = "the-admin-token-of-the-test-suite"
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Neighbour(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(422 if self.path == "/refuse" else 204)
        self.end_headers()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Installation:
    def __init__(self, binary: str, folder: Path, ports: tuple[int, int] | None) -> None:
        """`ports` are those of an empty MySQL with the database `jishi`, and of Redis. Without them it is SQLite."""
        self.binary = binary
        self.folder = folder
        self.tokens = {"admin": ADMIN_TOKEN}
        neighbour = ThreadingHTTPServer(("127.0.0.1", 0), Neighbour)
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        self.neighbour = f"http://127.0.0.1:{neighbour.server_port}"
        self.settings = {
            "JISHI_LISTEN": f"127.0.0.1:{free_port()}",
            "JISHI_DATA_DIR": str(folder),
            "JISHI_ADMIN_TOKEN": ADMIN_TOKEN,
            "JISHI_WEBHOOK_NETWORKS": "127.0.0.1/32",
            "JISHI_SMS_GATEWAY_URL": self.neighbour,
            "JISHI_SMS_GATEWAY_SECRET": "whsec_" + base64.b64encode(bytes(32)).decode(),
        }
        self.mysql_options: list[str] = []
        self.long_ago = "1577836800000"
        if ports:
            self.settings["JISHI_DATABASE_URL"] = f"mysql://root@127.0.0.1:{ports[0]}/jishi"
            self.settings["JISHI_REDIS_URL"] = f"redis://127.0.0.1:{ports[1]}"
            self.mysql_options = ["--no-defaults", "--host=127.0.0.1", f"--port={ports[0]}", "--user=root", "jishi"]
            self.long_ago = "'2020-01-01'"

    def start(self) -> None:
        self.server = subprocess.Popen([self.binary, "serve"], env=self.settings, stdout=subprocess.DEVNULL)
        for _ in range(600):
            try:
                self.call("GET", "anyone", "/readyz")
                return
            except OSError:
                time.sleep(0.1)
        raise TimeoutError("the server did not start")

    def stop(self) -> None:
        self.server.terminate()
        self.server.wait()

    def sql(self, statement: str) -> list[str]:
        """Returns the first column."""
        if self.mysql_options:
            command = ["mysql", *self.mysql_options, "--skip-column-names", "--execute", statement]
            return subprocess.check_output(command, text=True).split()
        with closing(sqlite3.connect(self.folder / "jishi.db", timeout=30)) as database, database:
            return [str(row[0]) for row in database.execute(statement)]

    def send(self, method: str, caller: str, path: str, body: Any, headers: dict[str, str]) -> tuple[int, Any]:
        """Returns the status, and the JSON or else the bytes."""
        if caller != "anyone":
            headers = headers | {"Authorization": f"Bearer {self.tokens[caller]}"}
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        url = f"http://{self.settings['JISHI_LISTEN']}{path}"
        try:
            reply = OPENER.open(urllib.request.Request(url, data, headers, method=method))
        except urllib.error.HTTPError as refusal:
            reply = refusal
        is_json = "json" in reply.headers.get("Content-Type", "")
        return reply.status, json.load(reply) if is_json else reply.read()

    def call(self, method: str, caller: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Any:
        status, reply = self.send(method, caller, path, body, headers or {})
        if status >= 300:
            raise RuntimeError(f"{method} {path} answered {status}: {reply}")
        return reply

    def post(self, caller: str, path: str, body: Any = None, key: str | None = None) -> Any:
        return self.call("POST", caller, path, body, {"Idempotency-Key": key} if key else {})

    def patch(self, caller: str, path: str, body: Any) -> Any:
        return self.call("PATCH", caller, path, body)
