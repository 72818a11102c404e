"""Git's smart HTTP protocol, answered by `git http-backend`."""

import subprocess
from urllib.parse import urlsplit

from support.loopback import Response


def answer_git(request, root, env):
    variables = {
        "GIT_PROJECT_ROOT": str(root),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "pusher",
        "REQUEST_METHOD": request.method,
        "PATH_INFO": request.path,
        "QUERY_STRING": urlsplit(request.target).query,
        "CONTENT_TYPE": request.headers.get("content-type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
    }
    output = subprocess.run(
        ["git", "http-backend"], input=request.body, capture_output=True, env=env | variables
    ).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    fields = (line.split(": ", 1) for line in head.decode().splitlines())
    headers = {name.lower(): value for name, value in fields}
    return Response(int(headers.pop("status", "200").split()[0]), body, headers)
