# https://code.claude.com/docs/en/ (sub-agents, skills, hooks, mcp), at 2.1.240
facts: {title: Claude Code}
skills: .claude/skills
conditions:
  .claude/settings.json: Claude Code runs these hooks only when it is started in this very folder.
user: {.mcp.json: .claude.json, CLAUDE.md: .claude/CLAUDE.md}
moved_by: {CLAUDE_CONFIG_DIR: {.claude/: "", .claude.json: .claude.json}}
tools:
  shell: Bash
  read: Read
  edit: Edit
  write: Write
  search: Grep
  find: Glob
  fetch: WebFetch
  web_search: WebSearch
  delegate: Agent
  ask: AskUserQuestion
  skill: Skill
  notebook: NotebookEdit
  todo: TodoWrite
mcp_tool: mcp__{server}__{tool}
native: true
models: {haiku: haiku, sonnet: sonnet, opus: opus, fable: fable, inherit: inherit}

hazards:
  claude-variables: {match: '\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}'}
meanings:
  plugin-root:
    match: '\$\{CLAUDE_PLUGIN_ROOT\}/(?P<path>[\w./-]*[\w/])'
    means: output
    allowed_by: variables
  project: {match: '\$\{CLAUDE_PROJECT_DIR\}', means: text, text: ., allowed_by: variables}
sources:
  personal: [CLAUDE.local.md, .claude/CLAUDE.local.md, .claude/settings.local.json]
  limits_servers:
    .claude/settings.json: [disabledMcpjsonServers, permissions.deny, permissions.ask]
  tools: {MultiEdit: edit, LS: find, NotebookRead: read}

agent:
  listing: "- {name}: {description} (Tools: {tools})"
  path: .claude/agents/{name}.md
  keys: [name, description, tools, disallowedTools, model, permissionMode, maxTurns, skills,
    mcpServers, hooks, memory, background, effort, isolation, color, initialPrompt, omitClaudeMd,
    autoCompactWindow]
  required: [name, description]
  names: {match: '[^:\s]+', hint: leave out colons and spaces}
  tools: text
  also_read_only: {permissionMode: plan}
  refusing_hooks: &refusing [PreToolUse]

skill:
  listing: &listed "- {name}: {description} {when_to_use}"
  keys: &keys [name, description, when_to_use, argument-hint, arguments, disable-model-invocation,
    user-invocable, allowed-tools, disallowed-tools, model, effort, context, agent, background,
    hooks, paths, shell, metadata, license, compatibility]
  names:
    match: "(?!synced$)[a-z0-9]+(-[a-z0-9]+)*"
    hint: use lower-case letters and digits, with single hyphens between them; `synced` is reserved
  limits: &listing
    description + when_to_use: {chars: 1536}
  arguments: &arguments {all: $ARGUMENTS, numbered: "${number}", first: 0, literal: \$}
  # A pattern that starts with its sign, and looks behind afterwards, is many times quicker.
  hazards: &hazards
    arguments: {match: '\$(?<!\\\$)(?=\d)', escape: \$}
    backslashes:
      match: '\\\\\$\d'
      effect: puts an argument in place of
      hint: put something between the backslashes and the dollar sign
      only_garbles: true
    shell:
      match: '!(?<!\S!)`[^`\n]*`?|```!|~~~!'
      effect: runs a shell command for
      hint: put a space after the `!`
      disarm: {'!': '! ', '(```|~~~)!': '\1 !'}
    variables:
      match: '\$\{CLAUDE_(?:SKILL_DIR|PROJECT_DIR|SESSION_ID|EFFORT)\}'
      effect: puts a value in place of
      hint: leave out the braces
      severity: warning
    files:
      match: '@(?<!\S@)[\w~./-]*\.\w+(?![\w(/-]|\.\w)'
      effect: reads any file of that name for
      hint: put it in backquotes
      hint_in_code: Claude Code reads fences too, so move the code to a reference file
      severity: warning
      disarm: {'@[\w~./-]*\w': '`\g<0>`'}
      disarms_code: false
      only_garbles: true
  inserts: &inserts
    shell: {text: '!`CONTENT`', holds: '(?:[^`\n$]|\$[^\dA])+', needs_space: true}
    file: {text: '@CONTENT', holds: '[\w~./-]+', needs_space: true}
  read_only: &read_only {disallowed-tools: [Bash, Edit, Write, NotebookEdit]}
  restrictions: &restrictions {disallowed-tools: denies}
  refusing_hooks: *refusing
  meanings: &meanings
    argument: {match: '\$(?<!\\\$)(?P<number>\d)(?!\w|[.,]\d)', means: argument}
    escaped: {match: '\\\$(?<!\\\\\$)(?=\d)', means: text, text: $}
    shell: {match: '!(?<!\S!)`(?P<command>[^`\n]+)`', means: shell, allowed_by: shell}
    shell-block:
      match: '```!(?=\n)'
      means: words
      text: 'Run this, and use its output here:\n```sh'
      allowed_by: shell
    # A path with a suffix, and no call: `@types/node` and `@app.route(...)` are not files.
    file:
      match: '@(?<!\S@)(?P<path>[\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: file
      in_code: false
      allowed_by: files
    skill-folder: {match: '\$\{CLAUDE_SKILL_DIR\}', means: skill-folder, allowed_by: variables}

command:
  listing: *listed
  path: .claude/commands/{name}.md
  folders: true
  shares_names_with: skill
  keys: *keys
  named: false
  limits: *listing
  arguments: *arguments
  hazards: *hazards
  inserts: *inserts
  read_only: *read_only
  restrictions: *restrictions
  refusing_hooks: *refusing
  meanings: *meanings

rule:
  path: .claude/rules/{name}.md
  reads: [CLAUDE.md, .claude/CLAUDE.md]
  otherwise_reads:
    AGENTS.md: it does so only without a CLAUDE.md, so write one; it may hold just `@AGENTS.md`
  stub: .claude/CLAUDE.md
  imports: file
  meanings:
    file:
      match: '@(?<!\S@)(?P<path>[\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: file
      in_code: false
      allowed_by: files
  inserts:
    file: {text: '@CONTENT', holds: '[\w~./-]+', needs_space: true}
  hazards:
    files:
      match: '@(?<!\S@)[\w~./-]*\.[A-Za-z]\w*(?![\w(/-]|\.\w)'
      effect: imports any file of that name for
      hint: put it in backquotes
      severity: warning
      in_code: false
      disarm: {'@[\w~./-]*\w': '`\g<0>`'}
      only_garbles: true

hooks:
  path: .claude/settings.json
  folder: .claude/hooks
  root: '"$CLAUDE_PROJECT_DIR"/'
  project_variables: [CLAUDE_PROJECT_DIR]
  events:
    session-start: SessionStart
    session-end: SessionEnd
    prompt: UserPromptSubmit
    pre-tool: PreToolUse
    post-tool: PostToolUse
    tool-failed: PostToolUseFailure
    stop: Stop
    permission: PermissionRequest
    subagent-start: SubagentStart
    subagent-stop: SubagentStop
    pre-compact: PreCompact
    post-compact: PostCompact
    notification: Notification
  matchers: {shell: Bash|PowerShell, read: Read, edit: Edit, write: Write, search: Grep, find: Glob,
    fetch: WebFetch, web_search: WebSearch, delegate: Agent, mcp: mcp__.*}
  mcp_matcher: mcp__{server}__{tool}
  same_matchers: [session-start, subagent-start, subagent-stop, pre-compact, post-compact]

mcp: {path: .mcp.json}

launch:
  program: claude
  api: anthropic
  arguments: [--permission-mode, default, --allowedTools, "Bash,Read,Edit,Write,Skill,Agent,mcp__smokestub"]
  prompt: [-p, "{prompt}"]
  invoke:
    command: [-p, "/{name} {arguments}"]
    skill: [-p, "/{name} {arguments}"]
  environment:
    ANTHROPIC_BASE_URL: "{url}"
    ANTHROPIC_API_KEY: dummy
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    DISABLE_AUTOUPDATER: "1"
    DISABLE_TELEMETRY: "1"
  actions:
    shell: [{tool: Bash, input: {command: "{command}"}}]
    read: [{tool: Read, input: {file_path: "{path}"}}]
    write: [{tool: Write, input: {file_path: "{path}", content: old}}]
    edit: [{tool: Edit, input: {file_path: "{path}", old_string: old, new_string: new}}]
    skill: [{tool: Skill, input: {skill: "{name}"}}]
    mcp: [{tool: "mcp__{server}__{tool}"}]
    agent:
      - tool: Agent
        input: {subagent_type: "{name}", description: Task, prompt: "{prompt}", run_in_background: false}
