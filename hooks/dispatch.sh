#!/bin/sh
# Runs before every tool call of every session, so Python starts only for an event that may concern deepcite.
# It always exits 0: a hook that fails must not stop the session.

event=$(cat)

may_concern_us() {
    case $1 in
    question)
        case $event in *'"prompt"'*/deepcite*) return 0 ;; esac
        ;;
    tool)
        # Without quotes and capitals, which change a command's spelling but not what it runs.
        case $(printf %s "$event" | LC_ALL=C tr -d "\"'\\\\" | LC_ALL=C tr '[:upper:]' '[:lower:]') in
        *.agent*research* | *command:*override* | *command:*deepcite*" run "* | *command:*research_run.py*) return 0 ;;
        *command:*--named*) return 0 ;;
        esac
        ;;
    session)
        for note in "${XDG_CACHE_HOME:-$HOME/.cache}"/deepcite/sessions/*; do
            case $event in *"\"${note##*/}\""*) return 0 ;; esac
        done
        ;;
    esac
    return 1
}

may_concern_us "$1" || exit 0
[ -n "$DEEPCITE_DEBUG" ] || exec 2>/dev/null
python=$(command -v python3 || command -v python) || exit 0
start='import sys; sys.path.insert(0, sys.argv[1]); import launcher; launcher.run_hook()'
printf %s "$event" | "$python" -I -S -c "$start" "${0%/*}/../functions"
exit 0
