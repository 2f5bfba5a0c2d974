"""Stores what a release leaves behind, with the replies that it gives. README.md has the command."""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import history
from installation import Installation

# For the jobs, the earning rules and the webhook's three tries.
SETTLING_SECONDS = 10


def require_rows_in_every_table(jishi: Installation) -> None:
    tables = jishi.sql("SHOW TABLES" if jishi.mysql_options else "SELECT name FROM sqlite_schema WHERE type = 'table'")
    empty = [table for table in tables if not jishi.sql(f"SELECT 1 FROM {table} LIMIT 1")]
    if empty:
        sys.exit(f"history.py puts nothing into {', '.join(empty)}")


def store_data(jishi: Installation, out: Path) -> None:
    shutil.copytree(jishi.folder, out)
    if jishi.mysql_options:
        options = ["--hex-blob", "--skip-extended-insert", "--skip-comments", f"--result-file={out / 'dump.sql'}"]
        subprocess.run(["mysqldump", *jishi.mysql_options, *options], check=True)
    else:
        subprocess.run([jishi.binary, "backup", out.parent / "backup.zip"], env=jishi.settings, check=True)


def read(jishi: Installation, caller: str, path: str) -> dict[str, Any]:
    status, body = jishi.send("GET", caller, path, None, {})
    content = {"base64": base64.b64encode(body).decode()} if isinstance(body, bytes) else {"json": body}
    return {"caller": caller, "path": path, "status": status, **content}


def make(jishi: Installation, out: Path) -> None:
    jishi.start()
    try:
        reads = history.live(jishi)
        jishi.sql(f"UPDATE platform_job SET due_at = {jishi.long_ago} WHERE name = 'app.reconcile'")
        time.sleep(SETTLING_SECONDS)
        jishi.stop()
        history.leave_unfinished_work(jishi)
        require_rows_in_every_table(jishi)
        store_data(jishi, out)
        stored_at_ms = int(time.time() * 1000)
        jishi.start()
        time.sleep(SETTLING_SECONDS)
        replies = [json.dumps(read(jishi, caller, path), ensure_ascii=False) for caller, path in reads]
    finally:
        jishi.stop()
    # A reply to a line.
    head = json.dumps({"stored_at_ms": stored_at_ms, "tokens": jishi.tokens})[:-1]
    out.with_suffix(".json").write_text(head + ', "replies": [\n' + ",\n".join(replies) + "\n]}\n", encoding="utf-8")


def main(binary: str, out: str, mysql_port: str, redis_port: str) -> None:
    for stack, ports in [("sqlite", None), ("mysql", (int(mysql_port), int(redis_port)))]:
        with tempfile.TemporaryDirectory() as folder:
            make(Installation(binary, Path(folder), ports), Path(out) / stack)


if __name__ == "__main__":
    main(*sys.argv[1:])
