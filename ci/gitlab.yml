# Reviews each Helm release that a merge request changes, and keeps one note up to date.
#
# Set two CI/CD variables: CHARTROOM_URL, where you keep the binary's archive from `./dev package`, and CHARTROOM_TOKEN,
# a project access token with the `api` scope. Without the token, the review is only in the job's log.
chartroom-review:
  image: debian:13-slim
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update -qq && apt-get install -qq -y ca-certificates curl git jq kubectl
    - curl --fail --silent --show-error --location "$CHARTROOM_URL" | tar -xz --strip-components=1 -C /usr/local/bin
  script:
    - |
      comment=$(mktemp)
      status=0
      chartroom review --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on error --markdown-out "$comment" || status=$?
      if [[ -s $comment && -n ${CHARTROOM_TOKEN:-} ]]; then
        api() { curl --fail --silent --show-error --header @<(echo "Authorization: Bearer $CHARTROOM_TOKEN") "$@"; }
        notes=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
        ours='map(select(.body | startswith("<!-- chartroom review -->")))[0].id // empty'
        id=$(api "$notes?per_page=100&sort=asc" | jq "$ours")
        if [[ -n $id ]]; then target=(--request PUT "$notes/$id"); else target=("$notes"); fi
        api --output /dev/null --data-urlencode "body@$comment" "${target[@]}"
      fi
      exit "$status"
