name: chartroom review
description: Reviews each Helm release that a pull request changes, annotates its lines and keeps one comment up to date.
inputs:
  url:
    description: Where you keep the binary's archive from `./dev package`. Leave it out if chartroom is on the PATH.
    default: ""
  path:
    description: The folder whose releases are reviewed.
    default: .
  base:
    description: The revision to compare with. The default needs a checkout with `fetch-depth` of 2 or more.
    default: HEAD^1
  fail-on:
    description: The findings that fail the job, as for `--fail-on`.
    default: error
  flags:
    description: More flags for `chartroom review`, split at spaces.
    default: ""
  token:
    description: The token that writes the comment. Set it to nothing for no comment.
    default: ${{ github.token }}

# Inputs reach the scripts as variables, so that none is read as shell code.
runs:
  using: composite
  steps:
    - name: Install
      if: inputs.url != ''
      shell: bash
      env:
        URL: ${{ inputs.url }}
      run: |
        mkdir -p "$RUNNER_TEMP/chartroom"
        curl --fail --silent --show-error --location "$URL" | tar -xz --strip-components=1 -C "$RUNNER_TEMP/chartroom"
        echo "$RUNNER_TEMP/chartroom" >> "$GITHUB_PATH"

    - name: Review
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        FLAGS: ${{ inputs.flags }}
      run: |
        read -ra flags <<< "$FLAGS"
        comment=$RUNNER_TEMP/chartroom-review.md
        rm -f "$comment"
        status=0
        chartroom review --base "$BASE" --fail-on "$FAIL_ON" --output github --markdown-out "$comment" \
          "${flags[@]}" -- "$FOLDER" || status=$?
        [[ ! -f $comment ]] || cat "$comment" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"

    # A fork's token cannot comment, so there the review is only in the run's summary.
    - name: Comment
      if: ${{ !cancelled() && inputs.token != '' && github.event.pull_request.head.repo.full_name == github.repository }}
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.number }}
      run: |
        comment=$RUNNER_TEMP/chartroom-review.md
        [[ -f $comment ]] || exit 0
        api() { curl --fail --silent --show-error --header @<(echo "Authorization: Bearer $TOKEN") "$@"; }
        issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
        ours='map(select(.body | startswith("<!-- chartroom review -->")))[0].id // empty'
        id=$(api "$issues/$NUMBER/comments?per_page=100" | jq "$ours")
        if [[ -n $id ]]; then target=(--request PATCH "$issues/comments/$id"); else target=("$issues/$NUMBER/comments"); fi
        jq --raw-input --slurp '{body: .}' "$comment" | api --output /dev/null --data-binary @- "${target[@]}"
