format: 1
data:
  reasons: mds/tracker/reasons.yaml
  conventions: mds/tracker/conventions.yaml
  packet: mds/workflow/sample.yaml
include: [mds/tracker/checks.yaml, mds/workflow/checks.yaml]
matrices:
  provider: mds/tracker/matrix.yaml
outputs:
  - from: agents/*.mds
    to: agents/{name}.md
  - from: mds/tracker/SKILL.mds
    to: skills/git/SKILL.md
  - from: mds/tracker/operations/*.mds
    id: operations
    each: provider
    renumber: true
    to: skills/git/references/tracker/{provider}/{name}.md
  - from: mds/tracker/_mcp.mds
    each: provider
    when: provider.transport == "mcp"
    define: contract
    to: skills/git/references/tracker/_mcp.md
  - from: mds/workflow/skills/*/SKILL.mds
    to: skills/{dir}/SKILL.md
  - from: mds/workflow/packets/*.mds
    to: packets/{name}.md
    publish: false # devflow renders these; the build checks them with sample data
