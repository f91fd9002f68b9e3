# https://antigravity.google/docs/ (rules-workflows, skills, subagents), August 2026
facts: {title: Antigravity}
optional: true
skills: .agents/skills
user: {.agents/: .gemini/config/}
tools:
  shell: run_command
  read: view_file
  edit: replace_file_content
  write: write_to_file
  search: grep_search
  find: find_by_name
  fetch: read_url_content
  web_search: search_web
  delegate: invoke_subagent
sources:
  tools: {multi_replace_file_content: edit, list_dir: find}

agent:
  listing: "{name}: {description}"
  path: .agents/agents/{name}.md
  keys: [name, description, tools, model]
  required: [description]
  tools: list

rule:
  listing: "{path}: {description}"
  path: .agents/rules/{name}.md
  reads: [AGENTS.md, GEMINI.md]
  in_home: false # There it reads only Gemini CLI's file.
  keys: [description]
  globs: globs
  joins_globs: true
  always: {trigger: always_on}
  scoped: {trigger: glob}
  on_request: {trigger: model_decision}
  meanings:
    file: # It refers to a file, and does not import it.
      match: '@(?<!\S@)([\w~./-]*\.[A-Za-z]\w*)(?![\w(/-]|\.\w)'
      means: words
      text: '`@\1`' # It keeps its sign, since it may be a decorator, such as `@app.post`.
      in_code: false
  limits:
    file: {chars: 12000}

reasons:
  commands: workflows are being retired, so a command becomes a skill
  hooks: its format for hooks has not been verified
  mcp_hooks: its format for hooks has not been verified
  mcp: its format for servers has not been verified
