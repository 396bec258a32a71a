"""As much of ClickHouse's HTTP interface as hoplens uses, over the current engine in chdb-core.

    chdb_server.py FOLDER     # prints its port, and keeps its data in FOLDER
"""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

FOLDER = Path(sys.argv[1])
ENGINE = Session(str(FOLDER / "data"))
UPLOAD = FOLDER / "upload.bin"


def fill(table: str, rows: bytes) -> None:
    UPLOAD.write_bytes(rows)
    ENGINE.query(f"INSERT INTO {table} FROM INFILE '{UPLOAD}' FORMAT RowBinary")


def answer(parameters: dict[str, str], body: bytes) -> bytes:
    ENGINE.query(f"USE `{parameters.get('database', 'default')}`")
    sql = parameters.get("query") or body.decode()
    if sql.startswith("INSERT") and "query" in parameters:
        fill(sql.split()[2], body)
        return b""
    if columns := parameters.get("given_structure"):
        ENGINE.query("DROP TEMPORARY TABLE IF EXISTS given")
        ENGINE.query(f"CREATE TEMPORARY TABLE given ({columns})")
        fill("given", body.split(b"\r\n\r\n", 1)[1].rsplit(b"\r\n--", 1)[0])
    return ENGINE.query(sql, "RowBinary").bytes()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, reply = 200, answer(dict(parse_qsl(urlsplit(self.path).query)), body)
        except Exception as error:
            status, reply = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
