"""Holding requests and replies to an OpenAPI 3.0 description."""

import functools
import json
import re

from support.sandbox import ROOT, skip_without

GITHUB_DESCRIPTIONS = ROOT / "tests/github_api/node_modules/@octokit/openapi/generated"


class Description:
    """Stricter than the description itself: a field or parameter that it does not list is wrong."""

    def __init__(self, document):
        self.document = document
        # A literal component wins over a parameter: issues/comments over issues/{number}.
        self._paths = [
            (re.compile(re.sub(r"\{([^}]+)\}", "([^/]+)", path)), path)
            for path in sorted(self.document["paths"], key=lambda path: path.replace("{", "~"))
        ]

    def resolved(self, node):
        while "$ref" in node:
            node = functools.reduce(dict.get, node["$ref"].split("/")[1:], self.document)
        return node

    def operation(self, method, path):
        """The operation, and the values of its path's parameters."""
        for pattern, template in self._paths:
            operation = self.document["paths"][template].get(method.lower())
            if operation and (match := pattern.fullmatch(path)):
                return operation, dict(
                    zip(re.findall(r"\{([^}]+)\}", template), match.groups(), strict=True)
                )
        return None, {}

    def _strict(self, node, closed=True):
        """As JSON Schema. Alternatives that only add rules to their parent's fields stay open."""
        node = dict(self.resolved(node))
        for key in ("oneOf", "anyOf", "allOf"):
            if key in node:
                alone = key != "allOf" and "properties" not in node
                node[key] = [self._strict(each, alone) for each in node[key]]
        if "items" in node:
            node["items"] = self._strict(node["items"])
        if "properties" in node:
            node["properties"] = {k: self._strict(v) for k, v in node["properties"].items()}
            if closed:
                node.setdefault("additionalProperties", False)
        return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") else node

    def value_problems(self, schema, value):
        import jsonschema

        errors = jsonschema.Draft4Validator(self._strict(schema)).iter_errors(value)
        return [f"{error.json_path}: {error.message[:300]}" for error in errors]

    def request_problems(self, request):
        operation, values = self.operation(request.method, request.path)
        if operation is None:
            return ["no such operation"]
        listed = {p["name"]: p for p in map(self.resolved, operation.get("parameters", []))}
        values |= request.query
        problems = [
            f"{name} is missing"
            for name, p in listed.items()
            if p.get("required") and name not in values
        ]
        for name, text in values.items():
            if name not in listed:
                problems.append(f"unknown parameter {name}")
                continue
            schema = self.resolved(listed[name]["schema"])
            is_number = schema.get("type") == "integer" and text.isdigit()
            problems += self.value_problems(schema, int(text) if is_number else text)
        body = operation.get("requestBody")
        if body and (request.body or body.get("required")):
            problems += self.value_problems(
                body["content"]["application/json"]["schema"], request.json
            )
        elif request.body:
            problems.append("takes no body")
        return problems

    def response_problems(self, method, path, response):
        responses = self.operation(method, path)[0]["responses"]
        refusal = responses.get("default") if response.status >= 400 else None
        described = responses.get(str(response.status), refusal)
        if described is None:
            return [f"status {response.status} is not described"]
        schema = self.resolved(described)["content"]["application/json"]["schema"]
        return self.value_problems(schema, response.json)


def need_validator():
    try:
        import jsonschema  # noqa: F401
    except ImportError:
        skip_without("Python's jsonschema")


@functools.cache
def github_descriptions():
    """Those of github.com and of the oldest Enterprise Server; none unless installed."""
    files = (GITHUB_DESCRIPTIONS / name for name in ("api.github.com.json", "ghes-3.17.json"))
    return [Description(json.loads(file.read_bytes())) for file in files if file.exists()]
