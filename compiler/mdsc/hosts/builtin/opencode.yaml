# https://opencode.ai/v1/docs/ (agents, commands, skills), 2026
facts: {title: OpenCode}
skills: .opencode/skills
also_reads:
  .claude/skills: &by_chance
    takes: either
    remedy: start OpenCode with `OPENCODE_DISABLE_EXTERNAL_SKILLS=1`
  .agents/skills: *by_chance
user: {.opencode/: .config/opencode/, AGENTS.md: .config/opencode/AGENTS.md,
  opencode.json: .config/opencode/opencode.json}
moved_by:
  OPENCODE_CONFIG_DIR: {.config/opencode/: ""}
  XDG_CONFIG_HOME: {.config/opencode/: opencode/}
json_extras: [comments, trailing commas]
tools:
  shell: bash
  read: read
  edit: edit
  write: edit
  search: grep
  find: glob
  fetch: webfetch
  web_search: websearch
  delegate: task
  ask: question
  skill: skill
  todo: todowrite
mcp_tool: "{server}_{tool}"
sources:
  unread_keys: {opencode.json: [agent, command, instructions]}
  limits_servers: {opencode.json: [tools, permission]}
  also_in:
    agent: [".opencode/agent/{name}.md"]
    skill: [.opencode/skill/]
    command: [".opencode/command/{name}.md"]
  tools:
    edit: [edit, write, notebook]
    patch: edit
    list: find
    external_directory|doom_loop: []

agent:
  listing: "- {name}: {description}"
  path: .opencode/agents/{name}.md
  keys: [description, tools, model, temperature, maxTurns]
  rename: {tools: permission, maxTurns: steps}
  required: [description]
  fixed: {mode: subagent}
  tools: permissions
  is_closed: true # Other keys go to the model's provider.
  restrictions: {permission: rules}
  unnamed_tools: [list, lsp, codesearch]
  # An MCP tool is named SERVER_TOOL, and asks with the one-character pattern `*`. The guards
  # `external_directory` and `doom_loop` ask with longer patterns, so they stay the user's.
  deny_mcp: {"*_*": {"?": deny}}

command:
  path: .opencode/commands/{name}.md
  folders: true
  keys: [description, agent, model]
  arguments: {all: $ARGUMENTS, numbered: "${number}", first: 1, stopper: $99}
  hazards:
    arguments: &numbers
      match: '\$(?:\d+|ARGUMENTS)'
      effect: puts an argument in place of
      hint: write `$ARGUMENTS[0]` to mean the first argument, or move the code to a reference file
      only_garbles: true
    shell: &shell
      match: '!`[^`]+`'
      effect: runs a shell command for
      hint: put a space after the `!`
      disarm: {'!': '! '}
    files: &files
      match: '@(?<![\w`]@)[\w~-]*[./][\w./-]*\w'
      effect: reads a file for
      hint: put it in backquotes
      hint_in_code: &in_code OpenCode reads fences too, so move the code to a reference file
      disarm: {'@[\w~./-]*\w': '`\g<0>`'}
      disarms_code: false
      only_garbles: true
    names:
      match: '@(?<![\w`]@)[\w-]+(?![\w-]|[./]+\w)'
      effect: reads any file or calls any agent of that name for
      hint: put it in backquotes
      hint_in_code: *in_code
      severity: warning
  inserts:
    shell: {text: '!`CONTENT`', holds: '(?:[^`$]|\$[^\dA])+'}
    file: {text: '@CONTENT', holds: '[\w~./-]+', needs_space: true}
  meanings:
    argument: {match: '\$(?P<number>\d)(?!\w|[.,]\d)', means: argument}
    shell: {match: '!`(?P<command>[^`\n]+)`', means: shell, allowed_by: shell}
    file:
      match: '@(?<![\w`]@)(?P<path>[\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: file
      in_code: false

# A user can call a skill as a command, and its text is then read as a command's is. The model
# gets it intact, so nothing here stops a build.
skill:
  hazards:
    arguments: {<<: *numbers, severity: warning, hint: move the code to a reference file}
    shell: {<<: *shell, disarms_templates: true}
    files: {<<: *files, severity: warning}

rule: {path: AGENTS.md}

# OpenCode has plugins in place of hooks. Ours runs the commands, under Claude Code's names for events.
hooks:
  path: .opencode/plugins/{project}-hooks.js
  layout: opencode-hooks.js.j2
  shared: false
  folder: .opencode/hooks
  root: '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"/'
  events:
    session-start: SessionStart
    session-end: SessionEnd
    prompt: UserPromptSubmit
    pre-tool: PreToolUse
    post-tool: PostToolUse
    tool-failed: PostToolUseFailure
    stop: Stop
    subagent-start: SubagentStart
    subagent-stop: SubagentStop
    pre-compact: PreCompact
    post-compact: PostCompact
  matchers: {shell: bash, read: read, edit: edit|apply_patch, write: write|apply_patch, search: grep,
    find: glob, fetch: webfetch, web_search: websearch, delegate: task, mcp: (?!apply_patch$).+_.+}
  mcp_matcher: "{server}_{tool}"

mcp:
  path: opencode.json
  layout: opencode-mcp.json.j2
  variable: "{env:NAME}"
  takes_defaults: false

launch:
  program: opencode
  api: chat-completions
  needs: [rg] # Without it, the `skill` tool tries to download it.
  arguments: [run]
  prompt: ["{prompt}"]
  invoke:
    command: [--command, "{name}", "{arguments}"]
    skill: [--command, "{name}", "{arguments}"]
    agent: ["--agent={name}", Hello., "{arguments}"]
  keeps_agent_model: true
  folder_separator: /
  environment:
    OPENCODE_CONFIG: "{home}/scripted.json"
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    npm_config_offline: "true"
    XDG_STATE_HOME: "{fresh}" # A lock that one start leaves there holds up the next for a minute.
  home_files:
    scripted.json:
      model: scripted/model
      enabled_providers: [scripted]
      provider:
        scripted:
          npm: "@ai-sdk/openai-compatible"
          options: {baseURL: "{url}/v1", apiKey: dummy}
          models: {model: {}}
      autoupdate: false
      share: disabled
      snapshot: false
  actions:
    shell: [{tool: bash, input: {command: "{command}", description: Run}}]
    read: [{tool: read, input: {filePath: "{path}"}}]
    write: [{tool: write, input: {filePath: "{path}", content: old}}]
    edit: [{tool: edit, input: {filePath: "{path}", oldString: old, newString: new}}]
    skill: [{tool: skill, input: {name: "{name}"}}]
    mcp: [{tool: "{server}_{tool}"}]
    agent: [{tool: task, input: {subagent_type: "{name}", description: Task, prompt: "{prompt}"}}]
