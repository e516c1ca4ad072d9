name: hive-lsp
description: Refuse a change that repeats one of the team's lessons, and brief the reviewer.
branding:
  icon: shield
  color: yellow

inputs:
  base:
    description: The ref to compare with. By default, the base of the pull request, merge queue or push.
    default: ""
  strict:
    description: Whether any problem, such as an unreadable memory, fails the job.
    default: "true"
  comment:
    description: "Whether to keep one pull request comment up to date. It needs `pull-requests: write`."
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install hive-lsp
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/hive-lsp"
        scripts="$RUNNER_TEMP/hive-lsp/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/hive-lsp/Scripts"
        "$scripts/python" -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        echo "program=$scripts/hive-lsp" >> "$GITHUB_OUTPUT"

    - name: Check the change against the lessons
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
      run: |
        report="$RUNNER_TEMP/hive-lsp.md"
        : > "$report"
        options=(--format github --summary "$report")
        [ -z "$BASE" ] || options+=("--base=$BASE")
        [ "$STRICT" = false ] || options+=(--strict)
        code=0
        "$PROGRAM" check "${options[@]}" || code=$?
        [ -s "$report" ] || printf '## hive-lsp\n\nThe check could not run. The log of the job says why.\n' > "$report"
        cat "$report" >> "$GITHUB_STEP_SUMMARY"
        exit "$code"

    - name: Keep the pull request comment up to date
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.install.outcome == 'success' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        # For a GitHub Enterprise Server, gh reads this one instead.
        GH_ENTERPRISE_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        mark='<!-- hive-lsp report -->'
        report="$RUNNER_TEMP/hive-lsp.md"
        body="$RUNNER_TEMP/hive-lsp-comment.md"
        issues="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues"
        { echo "$mark"; cat "$report"; } > "$body"
        update() {
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | select(.body | startswith(\"$mark\")) | .id") || return
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body"
          elif grep -q '^### ' "$report"; then
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
          fi
        }
        update || echo "::warning title=hive-lsp::The comment was not written. It needs 'pull-requests: write', which a fork does not get."
