"""A proxy in front of a forge that kills its client at chosen points of the conversation."""

import threading

from support.loopback import Server, send


class KillProxy(Server):
    """Calls `kill()` when `should_kill(request, moment)` says so, and answers nothing.

    The moment is "before" the forge has seen the request, or "after" it has acted on it.
    """

    def __init__(self, forge_port):
        super().__init__(self._forward)
        self.forge_port = forge_port
        self.should_kill = lambda request, moment: False
        self.kill = None
        self.cut_off = False  # True: every connection is dropped.
        self.kills = []
        self._lock = threading.Lock()

    def _killed(self, request, moment):
        with self._lock:
            if not self.should_kill(request, moment):
                return False
            self.kills.append((moment, request.method, request.path))
            self.kill()
            return True

    def _forward(self, request):
        if self.cut_off or self._killed(request, "before"):
            return None
        headers = {k: v for k, v in request.headers.items() if k != "transfer-encoding"}
        response = send(self.forge_port, request.method, request.target, request.body, headers)
        return None if self._killed(request, "after") else response


def at_each_new_step():
    """Kills once before and once after each distinct write, and once after each distinct read."""
    seen = set()

    def should_kill(request, moment):
        reads = request.method == "GET" or request.path.endswith("/git-upload-pack")
        sent = request.json if request.body.startswith(b"{") else {}
        what = (sent.get("context"), sent.get("state"), sent.get("body", "")[:30])
        step = (request.method, request.path, what, moment)
        if (reads and moment == "before") or step in seen:
            return False
        seen.add(step)
        return True

    return should_kill
