# What editors show for each key of the JSON Schemas, by the type that declares it.

# mdsc.yaml and the files that it includes

Checks:
  format: The version of this file's format.
  budgets: Limits on the size of outputs.
  guards: Rules about what outputs must or must not say.
  goldens: Outputs that are kept under tests/goldens, so that a change to them shows.

Config:
  name: The project's name. It owns its files in `out`, and names its plugin.
  out: The folder that is written. The default is `dist`.
  vars: Variables for every source.
  data: Variables that are read from YAML or JSON files, each by its path.
  include: More files of budgets, guards and goldens.
  matrices: Each matrix's variable, with the path of its file.
  libraries: Prompts from elsewhere, which `mdsc vendor` copies into vendor/.
  outputs: The sources, and what is made of them.
  hosts: The agent hosts to build for.
  written_for: The host whose keys, tools and placeholders the sources use.
  prefix: Goes in front of prompts' names on hosts that have no namespace.
  custom_hosts: Hosts of your own, or changes to built-in ones, each with the path of its file.
  hooks: Commands that hosts run at events.
  mcp: MCP servers, by name.
  plugin: Keys for the manifest of every plugin.
  plugins: The folders that are plugins.
  marketplace: Keys for the file that lists the plugins.
  tokenizer: A Hugging Face name, or the path of a tokenizer.json, for counting tokens.
  links: Whether relative links between outputs are checked.
  warnings: Switches warnings on or off, by their codes.

OutputRule:
  from: Globs for the sources to compile. One that ends in `/` names the folders of skills.
  copy: Globs for files that are copied as they are.
  except: Globs for matches to leave out.
  to: The path below `out`. It may hold `{name}`, `{dir}`, `{ext}`, `{path}` and a matrix's name.
  kind: What the outputs are to a host, which then decides their paths.
  file: The instruction file that a rule is, such as `.claude/CLAUDE.md`.
  name: What each output is called. It may hold `{name}`, `{dir}` and a matrix's name.
  written_for: The host whose keys, tools and placeholders these sources use.
  kept_in: The folder in which that host keeps these sources, if it is not the usual one.
  plugin: The plugins that these outputs are in.
  allow: Kinds of text that a host acts on, and that are meant here.
  id: A name by which sources can list these outputs.
  each: Matrices. An output is made for each of their providers.
  when: A condition. Outputs are made only for the variants that meet it.
  define: Output this define, in place of the source's own text.
  vars: Variables for these sources.
  renumber: Number ordered lists afresh, so that a conditional step leaves no gap.
  publish: If false, the outputs are built and checked, but not written.

Hook:
  event: When the hook runs.
  run: The shell command.
  tools: Run only for these tools.
  matcher: A pattern in a host's own terms, as `written_for` spells it or one for each host.
  timeout: The seconds after which the host ends it.
  plugin: The plugins that have this hook.
  when: A condition, such as one on `host`.

Server:
  command: The program to start.
  args: Its arguments.
  env: Its environment. Write `${NAME}` for one of the user's variables.
  url: The address of a remote server.
  headers: Headers to send to it. Write `${NAME}` for one of the user's variables.
  transport: How to speak to that address. The default is `http`.
  hosts: More keys for one host, as it spells them.
  plugin: The plugins that have this server.
  when: A condition, such as one on `host`.

PluginSpec:
  from: A glob for the plugins' folders.
  except: Globs for files in them to leave out.
  name: The plugin's name, if it is not its manifest's or its folder's.
  manifest: Keys to set in its manifest. Null removes one.
  listing: Keys for its entry in the marketplace.

Library:
  git: The address of its repository.
  rev: A branch, tag or commit.
  path: The folder to take, in that repository or else on this machine.

Scoped:
  except: Globs for outputs to leave out.
  where: Only the files that match a pattern, or that called a define.
  section: Only the text below the heading with this title.
  section_optional: A file may lack that section.
  each: Matrices. The check runs for each of their providers.
  when: A condition. The check runs only for the variants that meet it.

Where:
  regex: A regular expression that the file must match.
  calls: Defines, one of which the file must have called.

Regex:
  regex: A regular expression in Python's syntax, in which `^` and `$` match at lines.

Budget:
  name: What reports call this budget.
  why: Shown as the next step when it is exceeded.
  files: Globs for the outputs, each of which is limited.
  sum: The outputs whose sizes are added up.
  load: Measure what a host sends with every request, in place of whole files.
  bytes: The most bytes, in UTF-8.
  chars: The most characters.
  lines: The most lines.
  tokens: The most tokens. This needs a tokenizer.
  tokenizer: A Hugging Face name, or the path of a tokenizer.json, in place of the project's.

Term:
  files: Globs for outputs that all count.
  largest: Globs for outputs of which only the largest count.
  count: How many of the largest.
  when: A condition. This part counts only for the variants that meet it.

Guard:
  name: What reports call this guard.
  why: Shown as the next step when it fails.
  files: Globs for the outputs that it reads.
  require: Patterns that each file must hold.
  forbid: Patterns that no file may hold.
  once: Patterns with exactly one match in all the files together.
  registry: A closed list of the values that a pattern may capture.
  bad: Samples that the guard must reject, which shows that it can fail.

Registry:
  regex: A regular expression with one group.
  values: The captures that are allowed, each of which must be used.
  optional: More that are allowed, and need not be used.

FromData:
  data: A variable, or a dotted path into one.

Golden:
  files: Globs for the outputs that are kept.
  except: Globs for outputs to leave out.
  name: The file below tests/goldens that holds the matching lines.
  lines: Keep only the lines that match this pattern.
  frozen: Nothing is written while the build differs, and accepting a change needs `--thaw`.

# A matrix

MatrixFile:
  format: The version of this file's format.
  fallback: The define that is called in place of a capability that a provider lacks.
  providers: The providers, by id.
  capabilities: For each define that a provider may lack, whether each provider has it.

ProviderEntry:
  modules: The files that hold its defines. The first that has a name gives it.
  facts: Values that sources read as fields of the provider.

# A host

_HostKeys:
  format: The version of this file's format.
  extends: The host to start from.
  dialect: The host whose prompts it reads as they are.
  optional: Leave it out of `--host all`, unless `hosts` lists it.
  facts: Values that sources read as fields of `host`.
  reasons: For each capability that it lacks, why.
  skills: Its folder of skills, which is what `{skills}` means.
  also_reads: Other hosts' folders in which it looks for prompts.
  conditions: What a build tells the user when it writes a project's path with this start.
  name_suffixes: Endings such as `.agent`, which are no part of a source's name.
  plugin_manifest: The path of a plugin's manifest. With it, the host's files are a plugin.
  marketplace: The path of the file that lists plugins.
  manifest_types: The types of the keys of those two files.
  root: What a prompt puts before a path below `out`.
  user: For how a path starts in a project, how it starts in the home folder.
  moved_by: For each variable that moves its folder, how paths start at home and below that folder.
  json_extras: What its settings may have beyond strict JSON.
  ignored: Keys of front matter that are left out without a warning.
  types: The types of keys of front matter, as authors write them.
  portable: The keys that mean the same to every host that takes them.
  implied: Values that say no more than a missing key.
  hazards: Text that it would act on, in every kind of prompt.
  meanings: Text that means something in every kind of source that was written for it.
  sources: What else sources that were written for it may hold, and where they may be.
  tools: Its name for each neutral tool. Null leaves a tool out of lists.
  aliases: More names that authors may use for neutral tools.
  writing_tools: The tools that a read-only agent must not have.
  covers: For each tool, those that could do no more than it can.
  mcp_tool: Its name for an MCP tool, with `{server}` and `{tool}`.
  own_mcp_tool: The same, for the servers that the project declares.
  models: Its name for each neutral model. Null leaves the choice to the host.
  native: Tools and models that are not listed pass as they are written.
  hooks: Where it looks for hooks, and what it calls events.
  mcp: Where it looks for MCP servers.
  files: Files that are made for every project, each with its layout.
  chains: The most bytes that it reads in the files of one name, from the top folder down.
  launch: How `mdsc smoke` runs it.

KindFormat:
  path: The path of each such prompt, with `{name}`. A skill's follows from `skills`.
  folders: A name may have folders. Otherwise they are joined with hyphens.
  shares_names_with: Another kind, if a name can mean only one of the two.
  layout: The Jinja2 template that writes the file.
  listing: What the host says of each such prompt in every request, with `{path}` and `{KEY}`.
  body: The key of the text, in a format that has no body.
  beside: More files in the same folder, each with its layout.
  keys: The keys of front matter that it takes, as authors write them.
  ignored: Keys that are left out without a warning.
  rename: Its own names for some of those keys.
  required: Keys that a prompt must have.
  fixed: Keys that every prompt gets.
  named: A prompt without a `name` gets its source's.
  lower_names: Names are put in lower case.
  names: The names that it accepts.
  tools: The form of its list of tools.
  unnamed_tools: Tools that `permissions` denies, and that authors cannot list.
  deny_mcp: The `permissions` that deny every MCP tool.
  read_only: The keys that make a prompt read-only, where there is no list of tools.
  enforces_read_only: Whether the host obeys those keys.
  limits: Limits on `body`, `file`, a key, or `key + key`.
  arguments: Its placeholders for a prompt's arguments.
  hazards: Text that it would act on in this kind of prompt.
  inserts: How to ask it for a command's output, or a file's text.
  is_closed: A key that the host does not know does harm.
  meanings: Text that means something in such a source that was written for it.
  restrictions: Keys of such a source that limit its tools, besides `tools` and `disallowedTools`.
  refusing_hooks: The events at which a hook in the `hooks` of such a source can refuse a tool.
  also_read_only: Keys of such a source that say what `read_only` says.

RuleFormat:
  reads: More instruction files that it always loads.
  reads_named_in: For each settings file, the keys that lead to the names of more files that it always loads.
  partly_reads: What only some of its programs load, each with a remedy.
  otherwise_reads: What it loads if it has none of `reads`, each with a remedy.
  stub: The one of `reads` to write, if only that keeps it from loading those.
  imports: The one of its `meanings` that loads another file.
  in_home: It has a place for rules in the home folder.
  globs: The key that says which files a rule is for.
  joins_globs: Those globs are one string, with commas.
  always: The keys of a rule that always applies.
  scoped: The keys of a rule that applies by its globs.
  on_request: The keys of a rule that applies only on request. Null if it has no such rules.

Names:
  match: A regular expression for a whole name.
  hint: What to tell the author of a name that does not match.

Size:
  chars: The most characters.
  bytes: The most bytes, in UTF-8.
  lines: The most lines.

Arguments:
  all: Its placeholder for all the arguments.
  numbered: Its placeholder for one argument, with `{number}`.
  first: The number of the first argument.
  stopper: If the highest placeholder takes all that remain, one too high to have any.
  literal: A dollar sign that starts no placeholder.

ReservedText:
  match: A regular expression for the text.
  escape: What replaces it, so that the host leaves it alone.
  effect: What the host does with it, as words of a message.
  hint: What to tell the author.
  hint_in_code: The same for a place in a fence, if `hint` would not do there.
  severity: Whether it stops the build.
  in_code: The host acts on it in a fence too.
  disarm: Patterns with their replacements. A translation uses the first that matches.
  disarm_in_shell: More such patterns, which are tried first in a fence of shell code.
  disarms_templates: A template's text is rewritten too, and not only reported.
  disarms_code: It is rewritten in a fence or between backquotes too.
  only_garbles: It runs nothing, so it is no reason to leave a prompt out.

Meaning:
  match: A regular expression for the text.
  means: What it stands for.
  text: The replacement, for `text` and `words`.
  in_code: It means that in a fence or between backquotes too.
  allowed_by: The name in `allow` with which a template means it too.

Insert:
  text: The insert, with `CONTENT` for the command or the path.
  holds: A regular expression for the content that it can take.
  needs_space: It works only after white space.

Sources:
  tools: Patterns for more names of tools, each with the neutral tools that it stands for.
  kinds: Older forms of prompts. The host still reads one that has a `path`.
  also_in: More paths in which `mdsc import` looks for each kind.
  unread_keys: For each file of settings, the keys that hold prompts. `mdsc import` only names them.
  limits_servers: For each file of settings, the dotted keys that turn an MCP server off or deny its tools. `mdsc import` takes no server that they name.
  unread: Files that `mdsc import` only names, since no build writes them.
  personal: Files that belong to one person, which `mdsc import` leaves alone.

OtherFolder:
  takes: Which of two prompts of one name it loads.
  in_home: It looks there in the home folder too.
  remedy: What to tell the author if the two differ.

Settings:
  path: The file, which may hold `{project}`. It is JSON, or TOML if its name says so.
  layout: The Jinja2 template that writes the project's part of it.
  shared: People keep their own settings in this file too, so it is merged.

Servers:
  variable: How it spells a variable, with `NAME`. Null if it is only told which to pass on.
  takes_defaults: It understands `NAME:-default`.
  takes_sse: It can speak to a server by server-sent events.
  names: The names of servers that it accepts.

Hooks:
  folder: The folder of hooks' scripts, which is what `{hooks}` means.
  root: What a command puts before a path below `out`.
  second: One second, in the host's unit of time.
  events: Its name for each event that it has.
  other_failures: A second event, for tools other than the shell that fail.
  longest: For some events, the seconds after which it ends a hook in any case.
  matchers: Its pattern for each neutral tool.
  mcp_matcher: Its pattern for an MCP tool, with `{server}` and `{tool}`.
  same_matchers: Events about no tool, whose matchers are those of Claude Code.
  project_variables: The variables in which it gives a hook the project's folder.
  also_runs: Other hosts' files whose hooks it runs too.
  sign: A variable that it sets for hooks, and that no other host does.

Launch:
  program: The name of the host's program on PATH.
  api: The API that it speaks to a model.
  arguments: Its first arguments. One that holds `{plugin}` is given for each plugin's folder.
  prompt: The arguments that send `{prompt}`.
  invoke: For each kind, the arguments with which a user calls `{name}` with `{arguments}`.
  mention: How a prompt loads the skill `{name}`, if the model cannot.
  list_skills: The arguments that list its skills.
  environment: Its variables. `{url}` is the scripted server.
  home_files: Settings to write in the scratch home, as TOML or else as JSON.
  actions: The calls with which the model uses each tool, or loads each kind of prompt.
  needs: Other programs that must be on PATH.
  keeps_agent_model: An agent that names a model never asks the scripted one.
  prompt_names: The names by which it may know a prompt, which are tried in turn.
  folder_separator: What it puts between a command's folder and its name.
  starts_in_out: False for a plugin, which is used from some other folder.

ToolCall:
  tool: The host's name for the tool.
  input: Its arguments.
  namespace: The namespace of the tool, where the API has those.
