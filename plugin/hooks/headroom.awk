# Reads the headroom that Ralph recorded, and exits 0 only if no limit can have been reached since.
# It runs in the transcripts' folder. It may count too much, which only has Ralph look sooner, but never too little.
$1 == "deadline" || $1 == "tokens" || $1 == "dollars" { left[$1] = $2 + 0 }
$1 == "rate" { rate[$2] = $3 + 0 }
$1 == "model" { priced[substr($0, 7)] = 1 }
$1 == "offset" { offset[$2] = $3 + 0 }

END {
  # With more new text than this, a new record soon pays for itself.
  left["bytes"] = 1000000
  if (("date +%s" | getline now) != 1 || now + 0 >= left["deadline"]) exit 1

  own = ENVIRON["transcript"]
  if (!isPlainName(own)) exit 1
  sizes = "find -L " own " " substr(own, 1, length(own) - length(".jsonl")) "/subagents -name '*.jsonl' -exec wc -c {} +"
  while ((sizes | getline) > 0) {
    if (NF == 2 && $2 == "total") continue
    if (NF != 2 || !isPlainName($2)) exit 1
    if ($2 == own) hasOwn = 1
    if ($1 + 0 != offset[$2] + 0) countNewLines($2, offset[$2] + 0, $1 + 0)
  }
  exit !(hasOwn && left["tokens"] > 0 && left["dollars"] > 0)
}

# Only a name of this form is put in a command.
function isPlainName(name) {
  return name ~ /^[A-Za-z0-9][A-Za-z0-9_.\/-]*\.jsonl$/
}

function countNewLines(file, from, size,    command, line) {
  if (size < from || (left["bytes"] -= size - from) < 0) exit 1
  command = sprintf("tail -c +%.0f %s", from ? from : 1, file)
  # The byte before the new lines is a line feed, unless Claude Code has rewritten the file.
  if (from && ((command | getline line) != 1 || line != "")) exit 1
  while ((command | getline line) > 0) {
    from += length(line) + 1
    if (index(line, "cancel-ralph")) exit 1
    if (index(line, "_tokens\"")) countTokens(line)
  }
  close(command)
  if (from < size) exit 1
}

# Between a line's quotes, a key is followed by a part that begins with a colon.
function countTokens(line,    parts, count, at, tokens) {
  count = split(line, parts, "\"")
  for (at = 1; at < count; at++) {
    if (substr(parts[at + 1], 1, 1) != ":") continue
    if (parts[at] == "model" && !(("\"" parts[at + 2] "\"") in priced)) exit 1
    if (!(parts[at] in rate) || (tokens = substr(parts[at + 1], 2) + 0) <= 0) continue
    if ((left["tokens"] -= tokens) <= 0) exit 1
    left["dollars"] -= tokens * rate[parts[at]]
  }
}
