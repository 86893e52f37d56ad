# Hands a hook's event to the ralph command, unless the session has no loop or Ralph has left headroom for a tool call.
# Exit 2 refuses a command, but would keep Claude from stopping: every other hook fails with 1.
session="$CLAUDE_PLUGIN_DATA/$CLAUDE_CODE_SESSION_ID"

fail() {
  echo "$2" >&2
  exit "$1"
}

# Succeeds if Ralph would have nothing to say to this tool call, by the headroom that it recorded at an earlier one.
has_headroom() (
  exec <"$session.tool"
  for name in format pid lock next_lock journal folder transcript; do IFS= read -r "$name" || exit; done
  [ "$format" = "headroom 1" ] && [ "$pid" = "$PPID" ] || exit
  # Whatever ends or changes the run takes its lock first.
  [ ! -L "$next_lock" ] && [ -L "$lock" ] && [ -e "$journal" ] || exit
  case $event in
    # Ralph permits the reading of files in this folder.
    *for-agent*) exit 1 ;;
    *"\"transcript_path\":\"$folder/$transcript\""*) ;;
    *) exit 1 ;;
  esac
  export transcript LC_ALL=C PATH="/usr/bin:/bin:$PATH"
  cd "$folder" && exec awk -f "$CLAUDE_PLUGIN_ROOT/hooks/headroom.awk"
)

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
if ! command -v ralph >/dev/null; then
  rm -f "$session.loop"
  fail 1 "The ralph command is no longer on PATH, so the loop is over."
fi
[ "$1" = tool ] && [ -s "$session.tool" ] || exec ralph hook

event=$(cat)
has_headroom 2>/dev/null && exit 0
# A pipe would put this shell between Claude Code and Ralph. The shell expands nothing within the variable's value.
exec ralph hook <<EVENT
$event
EVENT
