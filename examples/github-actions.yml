# Runs Ralph on a prompt that you type in the Actions tab, and opens a pull request if the run completes.
# Unproven work (exit 7) fails the job and opens none; the report says what it lacks.
# Copy it to .github/workflows/ralph.yml. It needs:
# - the secret ANTHROPIC_API_KEY. The agent can read it, so give that key a spending limit of its own;
# - the variable RALPH_SOURCE: where npm gets Ralph, as git+https://HOST/PATH#COMMIT;
# - the repository's setting that lets Actions create pull requests.
name: Ralph

# Only a person with write access can start it. Do not feed it a stranger's issue, comment or pull request.
on:
  workflow_dispatch:
    inputs:
      prompt:
        description: What to do
        required: true

permissions: {}
concurrency: ralph

jobs:
  # The agent runs here, where no token can write to the repository.
  work:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install Ralph, the agent and the project's dependencies
        env:
          RALPH_SOURCE: ${{ vars.RALPH_SOURCE }}
        run: |
          npm install --global "${RALPH_SOURCE:?}" @anthropic-ai/claude-code
          npm ci
      - name: Run the loop
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # In a variable, the prompt is never read as shell.
          TASK: ${{ inputs.prompt }}
        run: |
          # Nor is what the agent prints read as a workflow command.
          token=$(node --print 'crypto.randomUUID()')
          echo "::stop-commands::$token"
          trap 'ralph report --out "$RUNNER_TEMP/report.md"; echo "::$token::"' EXIT
          ralph run --agent claude --max-cost 10 --max-time 45m --protect .github/ -- "$TASK"
          git bundle create "$RUNNER_TEMP/work.bundle" "$GITHUB_SHA..HEAD"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ralph
          path: |
            ${{ runner.temp }}/report.md
            ${{ runner.temp }}/work.bundle

  # This job can write, so it runs nothing that the agent wrote, and does not check that out.
  propose:
    needs: work
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: ralph
          path: ${{ runner.temp }}/ralph
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          branch="ralph/run-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git fetch "$RUNNER_TEMP/ralph/work.bundle" HEAD
          git push origin "FETCH_HEAD:refs/heads/$branch"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" --title "Ralph's run $GITHUB_RUN_ID" \
            --body-file "$RUNNER_TEMP/ralph/report.md"
