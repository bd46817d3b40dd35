#!/usr/bin/env python3
"""Writes crates/kube-model/src/kubernetes.json from the OpenAPI of the API server that kubectl is configured for.

Use a fresh server with no custom resources. It is only read.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]

OUTPUT = Path(__file__).resolve().parent.parent / "crates/kube-model/src/kubernetes.json"
KEPT = (
    "type",
    "default",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-patch-merge-key",
    "x-kubernetes-patch-strategy",
)


def fetch(path: str) -> Json:
    document: Json = json.loads(subprocess.check_output(["kubectl", "get", "--raw", path]))
    return document


def short_name(name: str) -> str:
    """Keeps group, version and type: `apps.v1.Deployment`."""
    return ".".join(name.split(".")[-3:])


class Extract:
    """The types that stored kinds reach, with only what merging and storing depend on."""

    def __init__(self) -> None:
        self.kinds: Json = {}
        self.types: Json = {}

    def add_group_version(self, api_version: str, path: str) -> None:
        schemas = fetch(f"/openapi/v3/{path}")["components"]["schemas"]
        resources = [each for each in fetch(f"/{path}")["resources"] if "patch" in each["verbs"]]
        namespaced = {each["kind"]: each["namespaced"] for each in resources if "/" not in each["name"]}
        for name, schema in schemas.items():
            for kind in schema.get("x-kubernetes-group-version-kind", []):
                if f"{kind['group']}/{kind['version']}".lstrip("/") == api_version and kind["kind"] in namespaced:
                    # No manifest can set a status.
                    if "status" in schema["properties"]:
                        schema["properties"]["status"] = {}
                    entry = {"$ref": self.add_type(name, schemas), "namespaced": namespaced[kind["kind"]]}
                    self.kinds.setdefault(kind["kind"], {})[api_version] = entry

    def add_type(self, name: str, schemas: Json) -> str:
        short = short_name(name)
        if short not in self.types:
            self.types[short] = {}  # Types can refer to themselves.
            self.types[short] = self.trim(schemas[name], schemas)
        return short

    def trim(self, schema: Json, schemas: Json) -> Json:
        kept = {key: schema[key] for key in KEPT if key in schema}
        if kept.get("x-kubernetes-list-type") == "atomic":
            del kept["x-kubernetes-list-type"]
        if schema.get("format") == "byte":
            kept["format"] = "byte"
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            kept["$ref"] = self.add_type(reference.rsplit("/", 1)[1], schemas)
        for key in ("items", "additionalProperties"):
            if key in schema:
                kept[key] = self.trim(schema[key], schemas)
                kept[key].pop("default", None)
        if "properties" in schema:
            kept["properties"] = {name: self.trim(field, schemas) for name, field in schema["properties"].items()}
        elif kept.get("type") == "object" and "additionalProperties" not in schema:
            del kept["type"]  # Holds anything.
        return kept


def one_entry_a_line(entries: Json) -> str:
    lines = (f'"{name}":{json.dumps(entries[name], sort_keys=True, separators=(",", ":"))}' for name in sorted(entries))
    return "{\n" + ",\n".join(lines) + "\n}"


def main() -> None:
    extract = Extract()
    extract.add_group_version("v1", "api/v1")
    for group in fetch("/apis")["groups"]:
        for version in group["versions"]:
            extract.add_group_version(version["groupVersion"], f"apis/{version['groupVersion']}")
    server = fetch("/version")
    OUTPUT.write_text(
        f'{{"version":"{server["major"]}.{server["minor"]}",\n'
        f'"kinds":{one_entry_a_line(extract.kinds)},\n"types":{one_entry_a_line(extract.types)}}}\n'
    )


if __name__ == "__main__":
    main()
