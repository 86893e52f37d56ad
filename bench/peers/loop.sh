#!/usr/bin/env bash
# The loop that a careful person writes: it wants the promise and a passing check. Usage: loop.sh CHECK LIMIT
while task=$(grep -m 1 '^- \[ \]' TASKS.md); do
  ((++calls > $2)) && exit 1
  reply=$(claude --dangerously-skip-permissions -p "${task:6}. When that is done, output <promise>COMPLETE</promise>")
  if [[ $reply == *'<promise>COMPLETE</promise>'* ]] && $1; then
    sed -i '0,/^- \[ \]/s//- [x]/' TASKS.md
    git add -A && git commit -q -m "${task:6}"
  fi
done
exit 0
