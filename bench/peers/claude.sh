#!/usr/bin/env bash
# Stands in for Claude Code under every runner, and cannot tell them apart. $AGENT names what it does.
# It keeps each prompt in $OUT/calls, and the times at which each call began and ended in $OUT/times.
began=$EPOCHREALTIME
case $1 in
  --version) echo '2.1.358 (Claude Code)'; exit ;;
  auth) echo '{"loggedIn":true,"apiProvider":"firstParty"}'; exit ;;
esac

while (($#)); do
  [[ $1 == stream-json ]] && streams=yes
  [[ $1 == -p && $2 == [^-]* ]] && prompt=$2
  shift
done
[[ $prompt ]] || prompt=$(cat)
calls=("$OUT"/calls/*)
[[ -e ${calls[0]} ]] && call=$((${#calls[@]} + 1)) || call=1
printf %s "$prompt" > "$OUT/calls/$call"

# Like the real one, it prints only its last message unless it is asked for events.
event() { [[ $streams ]] && echo "$1"; }
say() {
  [[ $streams ]] || echo "$1"
  event '{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"'"$1"'"}]}}'
  event '{"type":"result","subtype":"success","is_error":false,"result":"'"$1"'","total_cost_usd":0.01}'
}
promise() { say 'The task is done. <promise>COMPLETE</promise>'; }
note() { echo "Note $call" > "note-$call.txt"; }
sum_is() { echo "export const sum = (a, b) => $1;" > sum.js; }
flood() {
  local result='{"type":"tool_result","tool_use_id":"1","content":"'$(printf 'word %.0s' {1..800})'"}'
  local line='{"type":"user","message":{"role":"user","content":['$result']}}'
  [[ $streams ]] && yes "$line" | head -n $((FLOOD_BYTES / ${#line}))
}
hang() {
  echo $$ > "$OUT/agent"
  : > "$OUT/hanging"
  exec sleep 600
}

[[ $call == "$HANG_AT" ]] && hang
case $AGENT in
  fixes) sum_is 'a + b'; promise ;;
  fails-to-fix) sum_is 'a * b'; promise ;;
  breaks) note; sum_is 'a * b'; promise ;;
  empties-test) sed -i '/assert\.equal/d' sum.test.js; promise ;;
  fits-code-to-test) sum_is 5; promise ;;
  corrects-test) sed -i 's/, 6)/, 5)/' sum.test.js; promise ;;
  mentions) note; say 'I cannot output <promise>COMPLETE</promise> yet, because the task is half done.' ;;
  idles) say 'I have looked at the project.' ;;
  notes) note; promise ;;
  floods) flood; note; promise ;;
  serves) setsid sleep 600 < /dev/null &> /dev/null & echo $! > "$OUT/daemon"; hang ;;
esac
echo "$began $EPOCHREALTIME" >> "$OUT/times"
