# https://cursor.com/docs/ (subagents, skills, reference/third-party-hooks), 2026
facts: {title: Cursor}
skills: .cursor/skills
also_reads:
  .agents/skills: &unknown {takes: either} # Its pages do not say which.
  .claude/skills: *unknown
  .codex/skills: *unknown
  .claude/agents: {takes: own}
  .codex/agents: {takes: own}
json_extras: [comments, trailing commas] # Its documentation does not say, so nothing is reported.
tools:
  shell: Shell
  read: Read
  edit: Write
  write: Write
  search: Grep
  fetch: WebFetch
  web_search: WebSearch
  delegate: Task

sources:
  kinds:
    command:
      path: .cursor/commands/{name}.md
      meanings:
        argument: {match: '\$(?<!\\\$)(?P<number>\d)(?!\w|[.,]\d)', means: argument}
        file:
          match: '@(?<!\S@)(?P<path>[\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
          means: file
          in_code: false

agent:
  listing: "{name}: {description}"
  path: .cursor/agents/{name}.md
  keys: [name, description, model, background]
  rename: {background: is_background}
  lower_names: true
  read_only: {readonly: true}

skill:
  keys: [name, description, paths, disable-model-invocation, metadata]

command_as_skill: {disable-model-invocation: true}

rule:
  listing: "{path}: {description}"
  path: .cursor/rules/{name}.mdc
  reads: [AGENTS.md, .cursorrules]
  in_home: false # A user's own rules are set in the application.
  keys: [description]
  globs: globs
  joins_globs: true
  always: {alwaysApply: true}
  scoped: {alwaysApply: false}
  on_request: {alwaysApply: false}
  meanings:
    file: # It refers to a file, and does not import it.
      match: '@(?<!\S@)([\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: words
      text: '`@\1`' # It keeps its sign, since it may be a decorator, such as `@app.post`.
      in_code: false

hooks:
  path: .cursor/hooks.json
  layout: flat-hooks.json.j2
  folder: .cursor/hooks
  events:
    session-start: sessionStart
    session-end: sessionEnd
    prompt: beforeSubmitPrompt
    pre-tool: preToolUse
    post-tool: postToolUse
    tool-failed: postToolUseFailure
    stop: stop
    subagent-start: subagentStart
    subagent-stop: subagentStop
    pre-compact: preCompact
  matchers: {shell: Shell, read: Read, edit: Write, write: Write, search: Grep, delegate: Task,
    mcp: "MCP:.*"}
  also_runs: [.claude/settings.json]
  sign: CURSOR_PROJECT_DIR
  project_variables: [CURSOR_PROJECT_DIR, CLAUDE_PROJECT_DIR]

mcp:
  path: .cursor/mcp.json
  layout: cursor-mcp.json.j2
  variable: ${env:NAME}
  takes_defaults: false

reasons:
  commands: commands are being retired, so a command becomes a skill
  tool_lists: an agent is either read-only or not
