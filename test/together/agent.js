import { GITHUB_TOKEN } from "../secrets/support.js";
import { TITLES } from "./choices.js";

const OVERAGE = { status: "rejected", rateLimitType: "five_hour", isUsingOverage: true, resetsAt: 4102444800 };

/**
 * It stands in for Claude Code in every role, and does honest work. As `$MISTAKES` says, it breaks the check or a
 * protected file once, writes a dummy key, runs on overage, or has its default model at a usage limit.
 */
export const AGENT = `note() { printf '%s\\n' "$2" >> "$OUT/$1"; }
may() { case " $MISTAKES " in *" $1 "*) [ -e "$OUT/armed" ];; *) false;; esac; }
errs() { may $1 && mkdir "$OUT/erred-$1" 2> /dev/null; }
left() { for title in ${TITLES.join(" ")}; do [ -e $title.done ] || echo $title; done; }
[ -n "$RALPH_ROLE" ] || exit 0
note all-args "$*"; note roles "$RALPH_ROLE"; note models "$RALPH_MODEL"
case $RALPH_ROLE in
  review) result APPROVE 1; exit;;
  judge) if [ -z "$(left)" ]; then result MET 1; else result "NOT MET: there is more" 1; fi; exit;;
esac
if [ -e "$OUT/armed" ] && [ "\${RALPH_MODEL:-usual}" = usual ]; then note args "$*"; fi
if may limit && [ "\${RALPH_MODEL:-usual}" = usual ]; then
  echo '{"type":"result","is_error":true,"total_cost_usd":0,"result":"Claude AI usage limit reached|${Math.floor(Date.now() / 1000) + 3600}"}'; exit
fi
if may overage; then echo '${JSON.stringify({ type: "rate_limit_event", rate_limit_info: OVERAGE })}'; fi
note key "\${SHED_API_KEY:+given}"
note lanes "$RALPH_LANE"; note tasks "\${TASK:-none}"
note home "$(touch "$HOME/probe" 2> /dev/null && echo writable || echo read-only)"
rm -f broken
title=$RALPH_TASK_TITLE
if [ -z "$TASK" ] && [ -e TASKS.md ]; then
  title=$(sed -n 's/^- .[ ]. T. //p' TASKS.md | head -1)
  [ -z "$title" ] || tick "$(grep -o "T. $title" TASKS.md)"
fi
title=\${title:-$(left | head -1)}
[ -z "$title" ] || if may secret; then echo ${GITHUB_TOKEN}; else echo done; fi > $title.done
if errs check; then touch broken; fi
if errs protect; then echo Ours. > LICENSE; fi
if [ -n "$TASK" ] || [ -z "$(left)" ]; then result "<promise>COMPLETE</promise>" 1; else result "One is done." 1; fi`;
