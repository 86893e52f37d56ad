#!/usr/bin/env bash
# Gets the last commit in each way that a user would, and runs the demo: npm can exit 0 and leave no command.
# It needs the npm registry, so it is not a part of `npm test`.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "$(dirname "$0")/../.." "$scratch/clone"
cd "$scratch"
# Ralph looks for agents on PATH, so it gets only the tools that it needs, and a home of its own.
mkdir home tools
for tool in node npm git sh; do ln -s "$(command -v "$tool")" tools/; done
clean=(env -i PATH="$scratch/tools" HOME="$scratch/home" TMPDIR="$scratch")
clean+=(npm_config_userconfig="$(npm config get userconfig)" npm_config_cache="$(npm config get cache)")
url="git+file://$scratch/clone"

demo() {
  echo "$*"
  "${clean[@]}" "$@" > "$scratch/demo.log" || { cat "$scratch/demo.log"; exit 1; }
  grep 'Complete' "$scratch/demo.log"
}

# These are the lines of the docs, as test/docs/scenes.js expects.
(
  cd clone
  demo npm start
  export npm_config_prefix="$scratch/packed"
  npm pack --silent && npm install -g ./afk-ralph-0.2.0.tgz
  npm install -g @anthropic-ai/sandbox-runtime@0.0.78
  cd "$scratch/home"
  cp "$(npm root -g)/afk-ralph/ralph.schema.json" .
)
demo packed/bin/ralph demo

# Without Temporal's packages, the command says what to install. With them, it goes on to look for the server.
worker() { "${clean[@]}" packed/bin/ralph worker --temporal 127.0.0.1:1 2>&1 || true; }
worker | grep 'npm install -g @temporalio/client@'
npm_config_prefix="$scratch/packed" npm install -g @temporalio/{client,worker,workflow,activity}@1.28.0 @temporalio/envconfig@1.24.0
worker | grep 'No Temporal server answers'

# The library, as a dependency: it type-checks with nothing but Node's types, and an example runs.
mkdir consumer
cp clone/examples/*.js clone/test/package/consumer/* consumer/
(
  cd consumer
  echo '{ "type": "module" }' > package.json
  pinned() { node -p "'$1@' + require('../clone/package.json').devDependencies['$1']"; }
  npm install --no-audit --no-fund ../clone/afk-ralph-*.tgz "$(pinned typescript)" "$(pinned @types/node)"
  npx tsc
  git init --quiet work
  cd work
  echo 'export const before = 1;' > code.js
  echo '- [ ] Rename before to after' > TASKS.md
  # No test proves a rename, so the run commits its work and exits 7.
  status=0
  "${clean[@]}" node ../agent.js || status=$?
  [[ $status == 7 ]] || exit 1
  git show HEAD:code.js | grep after
)

# The second time is an upgrade.
for _ in 1 2; do
  npm install --global --prefix "$scratch/git" "$url"
  demo git/bin/ralph demo
done

npm install --global --prefix "$scratch/git-links" --install-links "$url"
demo git-links/bin/ralph demo
