# https://docs.github.com/en/copilot/reference/custom-agents-configuration, 2026
facts: {title: GitHub Copilot}
skills: .github/skills
user: {.github/: .copilot/}
tools:
  shell: execute
  read: read
  edit: edit
  write: edit
  search: search
  find: search
  fetch: web
  web_search: web
  delegate: agent
  ask: null
  skill: null
mcp_tool: "{server}/{tool}"

agent:
  path: .github/agents/{name}.agent.md
  keys: [name, description, tools, model, disable-model-invocation, user-invocable, metadata]
  required: [description]
  tools: list
  limits:
    body: {chars: 30000}

reasons:
  commands: prompt files are being retired, so a command becomes a skill
  hooks: its format for hooks has not been verified
  mcp_hooks: its format for hooks has not been verified
  mcp: its format for servers has not been verified
