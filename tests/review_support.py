"""A small committed project with two providers and one check of each kind."""

import json

CONFIG = """\
format: 1
vars: {team: Platform}
data: {reasons: reasons.yaml}
include: [checks.yaml]
matrices: {cloud: clouds/matrix.yaml}
outputs:
  - {from: agent.mds, to: agent.md}
  - {from: steps/*.mds, each: cloud, renumber: true, to: "{cloud}/{name}.md"}
budgets:
  - {name: step, files: "*/*.md", bytes: 600}
  - name: load
    each: cloud
    sum: [agent.md, {largest: "{cloud}/*.md", count: 2}]
    bytes: 2000
goldens:
  - files: "**/*.md"
  - {files: "metal/*.md", frozen: true}
"""
CHECKS = """\
guards:
  - name: no raw requests
    files: ["**/*.md"]
    forbid: [curl, wget]
    bad: [curl, wget]
  - name: releases are checked
    files: ["*/*.md"]
    where: {calls: [release]}
    require: [Check]
    bad: [nothing]
  - name: reasons
    files: ["**/*.md"]
    registry: {regex: 'DEGRADED \\((.+)\\)', values: [no undo], optional: {data: reasons}}
    bad: [DEGRADED (oops)]
"""
MATRIX = """\
fallback: degraded
providers:
  metal:
    modules: [_metal.mds, _common.mds]
    facts: {timeout: 600}
  nimbus:
    modules: [_nimbus.mds, _common.mds]
    facts: {timeout: 120}
capabilities:
  release: {metal: supported, nimbus: supported}
  undo:
    metal: {unsupported: it keeps one release}
    nimbus: supported
"""
COMMON = """\
@define degraded(capability, reason):
Report DEGRADED (no {{capability}})
@end

@define verify(what):
Check {{what}} on {{cloud.id}} before you go on, and when the answer is unclear, \
stop and ask the person who started the run rather than guess.
@end

@define undo():
Restore the last revision.
@end
"""
PROJECT = {
    "mdsc.yaml": CONFIG,
    "checks.yaml": CHECKS,
    "reasons.yaml": "- rate limited\n",
    "agent.mds": "---\nname: deploy\n---\n# {{name}}\n\nYou work for {{team}}.\n\nBe brief.\n",
    "clouds/matrix.yaml": MATRIX,
    "clouds/_common.mds": COMMON,
    "clouds/_metal.mds": "@define release():\nCopy the build.\n@end\n",
    "clouds/_nimbus.mds": "@define release():\nCall the deploy tool.\n@end\n",
    "steps/release.mds": """\
# Release

1. {{cloud.release()}}
1. {{cloud.verify("health")}}
1. Wait {{cloud.timeout}} seconds.
@if cloud.timeout == 600:
1. Tell the team.
@end
""",
    "steps/undo.mds": '# Undo\n\n{{cloud.undo()}}\n\n{{cloud.verify("the logs")}}\n',
}


def committed(folder, repository=None):
    """Write the project with its goldens, and commit it."""
    folder.write(PROJECT).mdsc("golden", "accept", "--thaw", "**")
    (repository or folder).commit()
    return folder


def edit(folder, name, old, new):
    text = folder.read(name)
    assert old in text
    folder.write({name: text.replace(old, new, 1)})


def diff(folder, *arguments, **options):
    return json.loads(folder.mdsc("diff", "--format", "json", *arguments, **options).stdout)


def causes(report):
    """For each change: where its causes are, and the outputs that it reaches."""
    return [
        (" ".join(f"{c['file']}:{c['line']}" for c in change["causes"]), sorted(change["outputs"]))
        for change in report["changes"]
    ]
