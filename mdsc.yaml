format: 1
name: devflow
hosts: [claude-plugin]
prefix: devflow- # Hosts have commands of their own called `plan` and `status`.
plugin:
  version: 0.2.0
  description: Plans, runs and audits changes, and keeps GitHub, Jira or Linear in step with them.
  author: {name: The mdsc authors}
  license: MIT
vars:
  with_server: false # `devflow init` sets it, if the `mcp` extra is installed
data:
  reasons: mds/tracker/reasons.yaml
  conventions: mds/tracker/conventions.yaml
  packet: mds/workflow/sample.yaml
include: [mds/tracker/checks.yaml, mds/workflow/checks.yaml]
matrices:
  provider: mds/tracker/matrix.yaml
outputs:
  - from: agents/*.mds
    kind: agent
  - from: mds/tracker/SKILL.mds
    kind: skill
    name: git
  - from: mds/tracker/operations/*.mds
    id: operations
    each: provider
    renumber: true
    to: "{skills}/git/references/tracker/{provider}/{name}.md"
  - from: mds/tracker/_mcp.mds
    each: provider
    when: provider.transport == "mcp"
    define: contract
    to: "{skills}/git/references/tracker/_mcp.md"
  - from: mds/workflow/skills/*/SKILL.mds
    kind: skill
  - from: mds/workflow/packets/*.mds
    to: packets/{name}.md
    publish: false # devflow renders these; the build checks them with sample data
  - copy: mds/hooks/*.sh
    to: "{hooks}/devflow/{name}.sh"
  - copy: mds/hooks/gitattributes
    to: "{hooks}/devflow/.gitattributes"
mcp:
  devflow:
    command: devflow
    args: [mcp]
    when: with_server
    hosts: # One call may run several gates, of ten minutes each. Codex would wait for one minute.
      codex: {tool_timeout_sec: 3600}
      gemini: {timeout: 3600000}
      opencode: {timeout: 3600000}
# A shell that cannot find its script may exit with 2, which to a host means "block".
# Codex skips a hook whose definition has changed until its user approves it again.
hooks:
  - event: session-start
    run: sh {hooks}/devflow/gate.sh session-start {host} || true
    timeout: 10
    when: host.can.hooks
  - event: pre-tool
    tools: shell
    run: sh {hooks}/devflow/gate.sh pre-tool {host} workflow || true
    timeout: 10
    when: host.can.hooks
  - event: pre-tool
    tools: mcp
    run: sh {hooks}/devflow/gate.sh pre-tool {host} tracker || true
    timeout: 10
    when: host.can.mcp_hooks
  - event: tool-failed
    tools: shell
    run: sh {hooks}/devflow/gate.sh tool-failed {host} || true
    timeout: 10
    when: host.can.hooks
  - event: stop
    run: sh {hooks}/devflow/gate.sh stop {host} || true
    timeout: 10
    when: host.can.hooks
