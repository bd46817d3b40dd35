#!/usr/bin/env python3
"""Writes the tables in crates/kube-model/src/tables.

Usage: kubernetes_tables.py [CLONE]

Schemas come from the OpenAPI of the API server that kubectl is configured for. Use a fresh one with no custom
resources; it is only read. CLONE is a clone of github.com/kubernetes/api, whose tags tell which version of Kubernetes
has which APIs and fields. Without it, only the table of required fields is written.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TABLES = Path(__file__).resolve().parent.parent / "crates/kube-model/src/tables"
OLDEST_MINOR = 15
KEPT = (
    "type",
    "default",
    "enum",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-patch-merge-key",
    "x-kubernetes-patch-strategy",
)
KEPT_FORMATS = ("byte", "int32", "date-time")
GO_SCALARS = {"string": "string", "bool": "boolean", "int32": "integer", "int64": "integer"}
# kubernetes/api lacks the types of metadata, CRDs and APIServices. Their numbers and flags are pointers, but for these.
PLAIN_ELSEWHERE = {"deprecated", "generation", "insecureSkipTLSVerify", "preserveUnknownFields", "priority"}
APIS_ELSEWHERE: Json = {
    "CustomResourceDefinition": {
        "apiextensions.k8s.io/v1": {"since": 16},
        "apiextensions.k8s.io/v1beta1": {"deprecated": 16, "removed": 22},
    },
    "APIService": {
        "apiregistration.k8s.io/v1": {},
        "apiregistration.k8s.io/v1beta1": {"deprecated": 19, "removed": 22},
    },
}


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def fetch(path: str) -> Json:
    document: Json = json.loads(output("kubectl", "get", "--raw", path))
    return document


@dataclass
class Release:
    """What one tag of kubernetes/api declares. Types are named as `apps.v1.Deployment`."""

    # The Go type of each field, by its name in JSON. An embedded struct has the name `<Type`.
    structs: dict[str, dict[str, str]] = field(default_factory=dict)
    constants: dict[str, set[str]] = field(default_factory=dict)
    # By kind and API version.
    apis: dict[tuple[str, str], Json] = field(default_factory=dict)

    def add_package(self, package: str, source: str) -> None:
        for name, body in re.findall(r"^type (\w+) struct \{\n(.*?)^\}", source, re.MULTILINE | re.DOTALL):
            fields = re.findall(r'^\t(?:\w+ +)?([\w.*\[\]]+) +`json:"([^,"]*)', body, re.MULTILINE)
            self.structs[f"{package}.{name}"] = {key or f"<{go_type}": go_type for go_type, key in fields}
        for name, value in re.findall(r'^\t\w+ +(\w+) += "([^"]*)"', source, re.MULTILINE):
            self.constants.setdefault(f"{package}.{name}", set()).add(value)
        group = re.findall(r'^const GroupName = "(.*)"', source, re.MULTILINE)
        api_version = f"{''.join(group)}/{package.split('.')[1]}".lstrip("/")
        for marks, kind in re.findall(r"^// \+genclient\n(.*?)^type (\w+) ", source, re.MULTILINE | re.DOTALL):
            if "genclient:noVerbs" in marks:
                continue
            api: Json = {} if "genclient:nonNamespaced" in marks else {"namespaced": True}
            for stage in ("Deprecated", "Removed"):
                found = re.search(rf"\*{kind}\) APILifecycle{stage}\(\).*\n\treturn 1, (\d+)", source)
                # The dates of an alpha API are only a plan.
                if found and "beta" in api_version:
                    api[stage.lower()] = int(found[1])
            self.apis[kind, api_version] = api

    def fields(self, name: str) -> dict[str, str]:
        """With those of embedded structs. Empty for a type that this release lacks."""
        found: dict[str, str] = {}
        for key, go_type in self.structs.get(name, {}).items():
            found |= self.fields(sibling(name, key[1:])) if key.startswith("<") else {key: go_type}
        return found


def short_name(name: str) -> str:
    return ".".join(name.split(".")[-3:])


def sibling(name: str, go_type: str) -> str:
    return f"{name.rsplit('.', 1)[0]}.{go_type.lstrip('*[]')}"


def read_releases(clone: str) -> dict[int, Release]:
    """By minor version, oldest first."""
    minors = map(int, re.findall(r"^kubernetes-1\.(\d+)\.0$", output("git", "-C", clone, "tag"), re.MULTILINE))
    releases = {minor: Release() for minor in sorted(minors) if minor >= OLDEST_MINOR}
    for minor, release in releases.items():
        tag = f"kubernetes-1.{minor}.0"
        packages: dict[str, list[str]] = {}
        for path in output("git", "-C", clone, "ls-tree", "-r", "--name-only", tag).split():
            if found := re.fullmatch(r"(\w+)/(v\w+)/(types(?!_swagger)\w*|register|zz_generated.prerel.*)\.go", path):
                packages.setdefault(f"{found[1]}.{found[2]}", []).append(f"{tag}:{path}")
        for package, files in packages.items():
            release.add_package(package, output("git", "-C", clone, "show", *files))
    return releases


def lifetime(present: list[int], known: list[int]) -> Json:
    """When something came and went, given the minors that have it and those that could."""
    since = {"since": present[0]} if present[0] > known[0] else {}
    return since | ({"removed": present[-1] + 1} if present[-1] < known[-1] else {})


def list_apis(releases: dict[int, Release]) -> Json:
    kinds = APIS_ELSEWHERE.copy()
    for key in {key for release in releases.values() for key in release.apis}:
        present = [minor for minor, release in releases.items() if key in release.apis]
        dated = lifetime(present, list(releases))
        declared = releases[present[-1]].apis[key]
        if "removed" in dated and "removed" in declared:
            declared["removed"] = min(dated["removed"], declared["removed"])
        kinds.setdefault(key[0], {})[key[1]] = dated | declared
    return kinds


class Extract:
    """The types that stored kinds reach, with only what merging, storing and validating depend on."""

    def __init__(self, kinds: Json) -> None:
        self.kinds = kinds
        self.types: Json = {}

    def add_group_version(self, api_version: str, path: str) -> None:
        schemas = fetch(f"/openapi/v3/{path}")["components"]["schemas"]
        resources = [each for each in fetch(f"/{path}")["resources"] if "patch" in each["verbs"]]
        stored = {each["kind"] for each in resources if "/" not in each["name"]}
        for name, schema in schemas.items():
            for kind in schema.get("x-kubernetes-group-version-kind", []):
                if f"{kind['group']}/{kind['version']}".lstrip("/") == api_version and kind["kind"] in stored:
                    # No manifest can set a status.
                    if "status" in schema["properties"]:
                        schema["properties"]["status"] = {}
                    self.kinds[kind["kind"]][api_version]["$ref"] = self.add_type(name, schemas)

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
        if schema.get("format") in KEPT_FORMATS:
            kept["format"] = schema["format"]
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


def add_history(name: str, properties: Json, releases: dict[int, Release]) -> None:
    """Marks the pointers, dates the fields, and adds those that only other versions of Kubernetes have."""
    history = {minor: fields for minor, release in releases.items() if (fields := release.fields(name))}
    if not history:
        for key, schema in properties.items():
            is_plain = key in PLAIN_ELSEWHERE or (name.endswith("JSONSchemaProps") and schema.get("type") == "boolean")
            if schema.get("type") in ("boolean", "integer", "number") and not is_plain:
                schema["pointer"] = True
    for key in {key for fields in history.values() for key in fields}:
        present = [minor for minor, fields in history.items() if key in fields]
        go_type = history[present[-1]][key]
        scalar = GO_SCALARS.get(go_type.lstrip("*"))
        schema = properties.setdefault(key, {"type": scalar} if scalar else {})
        schema |= lifetime(present, list(history))
        is_scalar = schema.get("type") not in (None, "array", "object") or go_type.endswith("IntOrString")
        if go_type.startswith("*") and is_scalar:
            schema["pointer"] = True
        if "enum" in schema:
            later = releases[present[-1]].constants.get(sibling(name, go_type), set())
            schema["enum"] = sorted(set(schema["enum"]) | later)


def write_table(name: str, entries: Json) -> None:
    """One entry a line, so that a reader parses only those that it needs."""
    lines = (f"{key} {json.dumps(entries[key], sort_keys=True, separators=(',', ':'))}\n" for key in sorted(entries))
    (TABLES / name).write_text("".join(lines))


def required_fields() -> Json:
    """From version 2 of the OpenAPI, which Helm reads."""
    types = fetch("/openapi/v2")["definitions"]
    return {short_name(name): schema["required"] for name, schema in types.items() if "required" in schema}


def main() -> None:
    if len(sys.argv) > 2 or "--help" in sys.argv:
        sys.exit(__doc__)
    write_table("required.txt", required_fields())
    if len(sys.argv) == 1:
        return
    releases = read_releases(sys.argv[1])
    extract = Extract(list_apis(releases))
    extract.add_group_version("v1", "api/v1")
    for group in fetch("/apis")["groups"]:
        for version in group["versions"]:
            extract.add_group_version(version["groupVersion"], f"apis/{version['groupVersion']}")
    for name, schema in extract.types.items():
        add_history(name, schema.get("properties", {}), releases)
    write_table("kinds.txt", extract.kinds)
    write_table("types.txt", extract.types)
    print(f"Set NEWEST_MINOR in {TABLES / 'mod.rs'} to {max(releases)}.")


if __name__ == "__main__":
    main()
