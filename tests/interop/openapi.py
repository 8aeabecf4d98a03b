"""Checks an answer against docs/openapi.yaml."""

import json
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
SPEC = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())


def resolve(node):
    while "$ref" in node:
        parts, node = node["$ref"].split("/")[1:], SPEC
        for part in parts:
            node = node[part]
    return node


def closed(schema):
    """The schema with its references followed, refusing any field that it does not describe."""
    schema = dict(resolve(schema))
    for base in map(resolve, schema.pop("allOf", [])):
        schema["properties"] = base["properties"] | schema.get("properties", {})
        schema["required"] = base.get("required", []) + schema.get("required", [])
    if "properties" in schema:
        schema["properties"] = {name: closed(part) for name, part in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if "oneOf" in schema:
        schema["oneOf"] = [closed(part) for part in schema["oneOf"]]
    return schema


def check(path, response, parameters=(), method="get"):
    """Gives the answer, once it and the names of the parameters are found to be as specified."""
    operation = SPEC["paths"][path][method]
    assert set(parameters) <= {resolve(known)["name"] for known in operation.get("parameters", [])}
    responses = operation["responses"]
    described = resolve(responses.get(str(response.status)) or responses["default"])
    answer = json.load(response)
    schema = described["content"][response.headers.get_content_type()]["schema"]
    jsonschema.validate(answer, closed(schema), jsonschema.Draft202012Validator)
    return answer
