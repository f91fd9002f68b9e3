"""Small projects for hosts, and readers for what they build."""

import json
import tomllib

import yaml

import mdsc

HOSTS = ["claude-plugin", "claude", "codex", "copilot", "cursor", "gemini", "opencode"]
OUTPUTS = {
    "agents/": "{from: agents/*.mds, kind: agent}",
    "skills/": "{from: skills/*/SKILL.mds, kind: skill}",
    "commands/": "{from: commands/*.mds, kind: command}",
    "references/": "{from: references/*.mds, to: '{skills}/qa/references/{name}.md'}",
    "scripts/": "{copy: scripts/*.sh, to: '{hooks}/{name}.sh'}",
}


def prompt(body="Work.", keys="", description="Does the work."):
    return f"---\ndescription: {description}\n{keys}\n---\n{body}\n"


def declare(folder, files, config=""):
    """A project with an output for each folder of sources among the files."""
    rules = [rule for start, rule in OUTPUTS.items() if any(n.startswith(start) for n in files)]
    return folder.write({"mdsc.yaml": f"outputs: [{', '.join(rules)}]\n{config}\n", **files})


def build(folder, *hosts, **options):
    return mdsc.Project.load(folder.path, hosts=hosts, **options).build()


def problems(build):
    return [(each.severity, each.code, each.file, each.line) for each in build.diagnostics]


def parse(path, data):
    """A built file's keys, read by a parser that is not ours. Markdown's text is `body`."""
    text = data.decode()
    if path.endswith(".toml"):
        return tomllib.loads(text)
    if path.endswith(".json"):
        return json.loads(text)
    if not text.startswith("---\n"):
        return {"body": text}
    _, header, body = text.split("---", 2)  # as the least careful hosts do
    return {**yaml.safe_load(header), "body": body[1:]}


def only_prompt(build):
    assert not build.errors, build.errors
    [path] = [each for each in build.files if each.endswith((".md", ".toml"))]
    keys = parse(path, build.files[path])
    body = keys.pop("body", None) or keys.pop("prompt", None) or keys.pop("developer_instructions")
    return keys, body
