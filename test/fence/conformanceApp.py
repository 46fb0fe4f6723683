"""The conformance suite's handler behind the Python fence. It prints its port."""

import json
import urllib.request
from wsgiref.simple_server import make_server

from pawl_fence import fence, setting


def handler(environ, run):
    body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
    seen = {"job": run["job"], "slot": run["slot"], "fencingToken": run["fencingToken"], "body": body}
    script = json.load(urllib.request.urlopen(setting("WEB_CRON_GATE_ORIGIN") + "/ran", json.dumps(seen).encode()))
    run["report"] = script.get("report")
    if script.get("reportsCycle"):
        run["report"] = run
    if "throws" in script:
        raise RuntimeError(script["throws"])
    return script["status"], script["body"]


server = make_server("127.0.0.1", 0, fence(handler))
print(server.server_port, flush=True)
server.serve_forever()
