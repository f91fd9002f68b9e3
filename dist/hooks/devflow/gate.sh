#!/bin/sh
# Usage: sh gate.sh EVENT HOST [tracker|workflow]
#
# Hands a hook event to devflow when a kit has a use for it. Hosts run this on every session and
# tool call, so it decides with shell built-ins alone: no command substitution, no pipe.

event=${1-}
host=${2:-claude}
kit=${3-}
state=${DEVFLOW_DIR:-${HOME-}/.devflow}

# Sets $top to the git top level. The home folder never counts, as ~/.devflow is not a project.
find_top() {
    cd -P . 2>/dev/null || return 1
    here=$PWD
    top=$PWD
    until [ -f "$top/.git" ] || [ -f "$top/.git/HEAD" ]; do
        case $top in */*) top=${top%/*} ;; *) return 1 ;; esac
    done
    cd -P "${HOME:-/}" 2>/dev/null && home=$PWD || home=
    cd "$here" 2>/dev/null && [ "$top" != "$home" ]
}

# A repository may choose a tracker for itself, whatever this machine's choice.
repository_names_a_tracker() {
    find_top && [ -f "$top/.devflow/config.yaml" ] && [ -r "$top/.devflow/config.yaml" ] || return 1
    while read -r line || [ -n "$line" ]; do
        case ${line%%#*} in *tracker*:*jira* | *tracker*:*linear*) return 0 ;; esac
    done <"$top/.devflow/config.yaml"
    return 1
}

tracker_wants_it() {
    case $event in
        session-start) [ -e "$state/.tracker.enabled" ] && [ ! -e "$state/tracker.md" ] ;;
        pre-tool) [ -e "$state/.tracker.enabled" ] || repository_names_a_tracker ;;
        *) false ;;
    esac
}

workflow_wants_it() {
    find_top && { [ -d "$top/.devflow/changes" ] || [ -f "$top/.devflow/local/origin" ]; }
}

case $kit in
    tracker) tracker_wants_it ;;
    workflow) workflow_wants_it ;;
    *) tracker_wants_it || workflow_wants_it ;;
esac || exit 0

command -v devflow >/dev/null 2>&1 || exit 0

# Not exec: a broken installation must not pass its exit status on, since 2 would block the host.
devflow hook "$event" --host "$host"
exit 0
