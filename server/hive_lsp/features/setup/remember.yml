# Written by hive-lsp. SOURCE is the path or git URL to install it from.
# Only the default branch is checked out, and the comment's text reaches no shell: hive-lsp reads it from a file.
name: hive-lsp remember

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  remember:
    if: >-
      (github.event.pull_request || github.event.issue.pull_request) && github.event.comment.user.type != 'Bot' &&
      (startsWith(github.event.comment.body, '/hive remember') ||
      startsWith(github.event.comment.body, '/hivelore remember'))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    env:
      BASE: ${{ github.event.repository.default_branch }}
      COMMENT: ${{ github.event.comment.id }}
      NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      - name: Go on only for someone with write access
        id: access
        env:
          GH_TOKEN: ${{ github.token }}
          LOGIN: ${{ github.event.comment.user.login }}
        run: |
          permission=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$LOGIN/permission" --jq .permission)
          case "$permission" in
            admin | write) echo "granted=true" >> "$GITHUB_OUTPUT" ;;
            *) echo "The commenter has no write access, so nothing is remembered." ;;
          esac
      - uses: actions/checkout@v7
        if: steps.access.outputs.granted
        with:
          ref: ${{ github.event.repository.default_branch }}
      - uses: actions/setup-python@v7
        if: steps.access.outputs.granted
        with:
          python-version: "3.12"
      - name: Install hive-lsp
        if: steps.access.outputs.granted
        env:
          SOURCE: "@SOURCE@"
        run: python -m pip install "${SOURCE:?Set SOURCE in this workflow to a git URL of hive-lsp}"
      - name: Write the lesson
        if: steps.access.outputs.granted
        # The runner obeys commands that it finds in the log, so the lesson's title is kept out of it.
        run: hive-lsp import github-pr "$GITHUB_EVENT_PATH" > /dev/null
      - name: Open a pull request with it, and answer
        if: steps.access.outputs.granted
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          answer="Nothing was added: the comment gives no rule, or that rule is a lesson already."
          if [ -n "$(git status --porcelain -- .ai/memories)" ]; then
            branch="hive-lsp/remember-$COMMENT"
            title="Remember a lesson from #$NUMBER"
            git switch --quiet --create "$branch"
            git add -- .ai/memories
            git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
              commit --quiet --message "$title"
            git push --quiet --force origin "$branch"
            url=$(gh api "repos/$GITHUB_REPOSITORY/pulls" -f "head=$branch" -f "base=$BASE" -f "title=$title" \
              -f "body=The lesson is proposed, and blocks nothing. Keep or drop it with \`hive-lsp memory review\`." \
              --jq .html_url)
            answer="The lesson is proposed in $url."
          fi
          gh api "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" -f "body=$answer" --silent
