# Hands a hook's event to the ralph command, unread. In a session that has no loop it starts nothing.
# Exit 2 refuses a command, but would keep Claude from stopping: every other hook fails with 1.
session="$CLAUDE_PLUGIN_DATA/$CLAUDE_CODE_SESSION_ID"

fail() {
  echo "$2" >&2
  exit "$1"
}

if [ "$1" = command ]; then
  [ -z "$RALPH_RUN_ID" ] || fail 2 "Ralph started this session, so it cannot start or steer a loop."
  # Another tool has a command of the same name.
  case $(ralph hook --help 2>&1 </dev/null) in
    *"ralph-loop plugin"*) exec ralph hook ;;
  esac
  fail 2 "This plugin needs the ralph command of afk-ralph, first on Claude Code's PATH, and Node 20.19 or later.
In a clone of the repository that the plugin came from, run: npm pack && npm install -g ./afk-ralph-*.tgz"
fi

# A --fresh run watches this file.
if [ "$1" = end ] && [ -e "$session.fresh" ]; then rm -f "$session.fresh"; fi

[ -e "$session.loop" ] || exit 0
command -v ralph >/dev/null && exec ralph hook
rm -f "$session.loop"
fail 1 "The ralph command is no longer on PATH, so the loop is over."
