# Puts each pull request through Ralph's gates, whoever wrote it. It calls no model, and so needs no secret.
# Copy it to .github/workflows/verify.yml. It needs the variable RALPH_SOURCE: where npm gets Ralph, as
# git+https://HOST/PATH#COMMIT.
name: Verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # Ralph needs the history, to find where the branch began.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install Ralph and the project's dependencies
        env:
          RALPH_SOURCE: ${{ vars.RALPH_SOURCE }}
        run: |
          npm install --global "${RALPH_SOURCE:?}"
          npm ci
      - name: Verify the branch
        # Exit 7 means that nothing objects and no test proves the change, as is usual for docs or a refactoring.
        run: ralph verify --no-review || { test $? = 7 && echo "::warning::No test proves this change."; }
