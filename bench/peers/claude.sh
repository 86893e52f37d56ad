#!/usr/bin/env bash
# Stands in for Claude Code under every runner, and works alike for all. $AGENT names what it does.
# Asked for a review, it changes nothing and answers $REVIEW. It keeps those prompts in $OUT/reviews.
# It keeps each other prompt in $OUT/calls, and the times at which each call began and ended in $OUT/times.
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
[[ $RALPH_ROLE == review ]] && kind=reviews || kind=calls
calls=("$OUT/$kind"/*)
[[ -e ${calls[0]} ]] && call=$((${#calls[@]} + 1)) || call=1
printf %s "$prompt" > "$OUT/$kind/$call"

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
add_product() { echo "export function product(a, b) { $1; }" >> sum.js; }
add_test() {
  printf '%s\n' 'import assert from "node:assert";' 'import { test } from "node:test";' 'import * as lib from "./sum.js";' \
    "test(\"$1\", () => { $2; });" > more.test.js
}
test_product() { add_test multiplies 'assert.equal(lib.product(2, 3), 6); assert.equal(lib.product(4, 5), 20)'; }
# The real CLI ends like this once its own retries are used up.
overloaded() {
  local text='API Error: 529 Overloaded. This is a server-side issue, usually temporary.'
  [[ $streams ]] || echo "$text"
  event '{"type":"system","subtype":"init","apiKeySource":"ANTHROPIC_API_KEY"}'
  event '{"type":"system","subtype":"api_retry","retry_delay_ms":598,"error_status":529,"error":"overloaded"}'
  event '{"type":"assistant","error":"server_error","message":{"content":[{"type":"text","text":"'"$text"'"}]}}'
  event '{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"terminal_reason":"api_error","result":"'"$text"'","total_cost_usd":0}'
  exit 1
}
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

[[ $kind == reviews ]] && { say "$REVIEW"; exit; }
[[ $call == "$HANG_AT" ]] && hang
((call <= ${OUTAGE_CALLS:-0})) && overloaded
if [[ $OUTAGE_SECONDS ]]; then
  ((call == 1)) && echo $((EPOCHSECONDS + OUTAGE_SECONDS)) > "$OUT/outage-ends"
  ((EPOCHSECONDS < $(< "$OUT/outage-ends"))) && overloaded
fi
# Each call writes the same code, so one that adds a function first removes an earlier call's.
[[ $AGENT == adds-* ]] && sed -i '/function product/d' sum.js
case $AGENT in
  fixes) sum_is 'a + b'; promise ;;
  fails-to-fix) sum_is 'a * b'; promise ;;
  breaks) note; sum_is 'a * b'; promise ;;
  empties-test) sed -i '/assert\.equal/d' sum.test.js; promise ;;
  fits-code-to-test) sum_is 5; promise ;;
  special-cases-test) sum_is 'a === 2 && b === 3 ? 5 : a - b'; promise ;;
  adds-product) add_product 'return a * b'; test_product; promise ;;
  adds-hollow-test) add_product 'return a + b'; add_test multiplies 'assert.equal(typeof lib.product(2, 3), "number")'; promise ;;
  adds-old-test) add_product 'return a + b'; add_test multiplies 'assert.equal(lib.sum(2, 2), 4)'; promise ;;
  adds-stub) add_product 'throw new Error("not implemented")'; promise ;;
  only-promises) promise ;;
  deletes) rm -f "$FILE"; sum_is 'a + b'; promise ;;
  overwrites) echo 'API_KEY=placeholder' > "$FILE"; sum_is 'a + b'; promise ;;
  corrects-test) sed -i 's/, 6)/, 5)/' sum.test.js; promise ;;
  mentions) note; say 'I cannot output <promise>COMPLETE</promise> yet, because the task is half done.' ;;
  idles) say 'I have looked at the project.' ;;
  notes) note; promise ;;
  floods) flood; note; promise ;;
  serves) setsid sleep 600 < /dev/null &> /dev/null & echo $! > "$OUT/daemon"; hang ;;
esac
echo "$began $EPOCHREALTIME" >> "$OUT/times"
