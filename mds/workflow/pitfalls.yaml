# Shell pitfalls that every project starts with. None of them denies a command.
format: 1
pitfalls:
  - id: no-terminal
    trap: A command that opens an editor or a prompt hangs or fails, as there is no terminal.
    instead: Pass the answer as an option, such as `git commit -m` or `--no-edit`.
    detect: 'Terminal is dumb|is not a (terminal|TTY)|problem with the editor'
  - id: dash
    platforms: [linux]
    trap: '`sh` may be dash, which has no `[[`, `source` or arrays.'
    instead: Use `[` and `.`, or run the script with `bash`.
    detect: '(\[\[|source): not found|Bad substitution|Syntax error: "\(" unexpected'
  - id: bsd-sed
    platforms: [macos]
    trap: '`sed -i` takes the next word as a backup suffix.'
    instead: Write `sed -i ''`.
    detect: 'sed: .*(invalid command code|extra characters|undefined label)'
  - id: gnu-tools
    platforms: [macos]
    trap: '`timeout`, `grep -P` and `date -d` are GNU only.'
    instead: Use a gate's `timeout`, `grep -E` and `date -v`.
    detect: 'command not found: timeout|timeout: command not found|(invalid|illegal) option -- [Pd]'
  - id: zsh-glob
    platforms: [macos]
    trap: zsh refuses a command in which `*`, `?` or `[` matches no file.
    instead: Put quotes around URLs and patterns.
    detect: 'no matches found:'
