# https://github.com/google-gemini/gemini-cli/tree/5411f113ca/docs, August 2026
facts: {title: Gemini CLI}
skills: .gemini/skills
conditions:
  .gemini/agents/: Gemini CLI loads a new or changed agent only once you accept it on a terminal.
  .gemini/settings.json: Gemini CLI reads these settings only when it trusts and starts in this folder.
also_reads:
  .agents/skills:
    takes: other
    remedy: "if they are Codex's, give it a file in `custom_hosts` with `skills: .codex/skills`"
user: {GEMINI.md: .gemini/GEMINI.md}
moved_by: {GEMINI_CLI_HOME: {.gemini/: .gemini/}}
json_extras: [comments]
tools:
  shell: run_shell_command
  read: read_file
  edit: replace
  write: write_file
  search: grep_search
  find: glob
  fetch: web_fetch
  web_search: google_web_search
  delegate: invoke_agent
  ask: ask_user
  skill: activate_skill
  todo: write_todos
mcp_tool: mcp_{server}_{tool}
sources:
  limits_servers: {.gemini/settings.json: [mcp.excluded, tools.exclude]}
  tools: {read_many_files: read, search_file_content: search, list_directory: find}

agent:
  listing: "- {name} -> {description}"
  path: .gemini/agents/{name}.md
  keys: [name, description, tools, model, temperature, maxTurns]
  rename: {maxTurns: max_turns}
  required: [name, description]
  lower_names: true
  names: {match: "[a-z0-9_-]+", hint: "use letters, digits, `-` and `_`"}
  tools: list
  is_closed: true
  hazards:
    variables:
      match: '\$\{(\w+)\}'
      effect: stops the agent, for want of an input, at
      hint: write `$\1`
      # A shell reads the first form as before, and JavaScript the second.
      disarm: {'\$\{([A-Z_][A-Z\d_]*|\d)\}(?!\w)': '$\1', '\$\{(\w+)\}': '${ \1 }'}
      disarm_in_shell: {'\$\{([A-Za-z_]\w*|\d)\}(?!\w)': '$\1', '\$\{(\w+)\}': '${\1:-}'}

command:
  path: .gemini/commands/{name}.toml
  folders: true
  layout: toml.j2
  body: prompt
  keys: [description]
  arguments: {all: "{{args}}"}
  hazards:
    arguments:
      match: '\{\{args\}\}'
      effect: puts the arguments in place of
      hint: write `$ARGUMENTS` to mean them
      disarm: {'\{\{args\}\}': '{{ args }}'}
    shell:
      match: '!\{'
      effect: runs a shell command for
      hint: put a space after the `!`
      disarm: {'!': '! '}
    files:
      match: '@\{'
      effect: reads a file for
      hint: put a space after the `@`
      disarm: {'@': '@ '}
  inserts:
    shell: {text: '!{CONTENT}', holds: '[^{}]+'}
    file: {text: '@{CONTENT}', holds: '[^{}]+'}
  meanings:
    arguments: {match: '\{\{args\}\}', means: arguments}
    shell:
      match: '!\{(?P<command>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})++)\}'
      means: shell
      allowed_by: shell
    file: {match: '@\{(?P<path>[^{}\n]+)\}', means: file, allowed_by: files}

rule:
  path: GEMINI.md
  reads_named_in: {.gemini/settings.json: [context, fileName]} # It still reads GEMINI.md.
  imports: file
  meanings:
    file:
      match: '@(?<!\S@)(?P<path>[\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: file
      in_code: false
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
  path: .gemini/settings.json
  folder: .gemini/hooks
  root: $GEMINI_PROJECT_DIR/ # Gemini CLI puts the path here, with quotes of its own.
  project_variables: [GEMINI_PROJECT_DIR, CLAUDE_PROJECT_DIR]
  second: 1000
  events:
    session-start: SessionStart
    session-end: SessionEnd
    prompt: BeforeAgent
    pre-tool: BeforeTool
    post-tool: AfterTool
    tool-failed: AfterTool
    stop: AfterAgent
    pre-compact: PreCompress
    notification: Notification
  matchers:
    shell: run_shell_command
    read: read_file
    edit: replace
    write: write_file
    search: grep_search
    find: glob
    fetch: web_fetch
    web_search: google_web_search
    delegate: invoke_agent
    mcp: mcp_.*
  mcp_matcher: mcp_{server}_{tool}

mcp:
  path: .gemini/settings.json
  names: {match: "[^_]+", hint: "write `-` for `_`, at which its policies take the name to end"}

launch:
  program: gemini
  api: gemini
  arguments: [--model, gemini-2.5-pro, --approval-mode, yolo]
  prompt: [-p, "{prompt}"]
  invoke: {command: [-p, "/{name} {arguments}"]}
  environment:
    GOOGLE_GEMINI_BASE_URL: "{url}"
    GEMINI_API_KEY: dummy
    GEMINI_CLI_NO_RELAUNCH: "true"
  home_files:
    .gemini/settings.json:
      security: {auth: {selectedType: gemini-api-key}}
      general: {enableAutoUpdate: false, enableAutoUpdateNotification: false}
      privacy: {usageStatisticsEnabled: false}
      telemetry: {enabled: false}
      model: {disableLoopDetection: true}
    .gemini/trustedFolders.json: {"{folder}": TRUST_FOLDER}
    .gemini/acknowledgments/agents.json: {"{folder}": "{agent_hashes}"}
  actions:
    shell: [{tool: run_shell_command, input: {command: "{command}"}}]
    read: [{tool: read_file, input: {file_path: "{path}"}}]
    write: [{tool: write_file, input: {file_path: "{path}", content: old}}]
    edit:
      - tool: replace
        input: {file_path: "{path}", instruction: Edit, old_string: old, new_string: new}
    skill: [{tool: activate_skill, input: {name: "{name}"}}]
    mcp: [{tool: "mcp_{server}_{tool}"}]
    agent: [{tool: invoke_agent, input: {agent_name: "{name}", prompt: "{prompt}"}}]
    finish: [{tool: complete_task, input: {result: Done.}}]
