# Posts a review of the chart's upgrade on each pull request that touches it, and keeps that one comment up to date.
# Copy it to .github/workflows/, and set the paths and the variables.
name: Upgrade review

on:
  pull_request:
    paths: [chart/**, deploy/production.yaml]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: upgrade-review-${{ github.event.number }}
  cancel-in-progress: true

env:
  RELEASE: shop
  CHART: chart
  VALUES: deploy/production.yaml
  # Your cluster's version.
  KUBERNETES: v1.34.0
  # Where you keep the binary's archive from `./dev package`.
  CHARTROOM_URL: ${{ vars.CHARTROOM_URL }}

jobs:
  review:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: new
          persist-credentials: false

      - name: Install chartroom
        run: |
          curl --fail --silent --show-error --location "$CHARTROOM_URL" | tar -xz --strip-components=1 -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"

      # Secret data is masked. Add --dependency-update if charts/ is not committed.
      # The job fails if the upgrade will be refused or will lose data.
      - name: Review the upgrade
        run: |
          chartroom diff "$RELEASE" "old/$CHART" "new/$CHART" \
            --old-values "old/$VALUES" --values "new/$VALUES" --kube-version "$KUBERNETES" \
            --fail-on error,data-loss --output markdown | tee review.md >> "$GITHUB_STEP_SUMMARY"

      # A fork's token cannot comment, so there the review is only in the run's summary.
      - name: Comment
        if: ${{ !cancelled() && hashFiles('review.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.number }}
        run: |
          gh pr comment "$NUMBER" --body-file review.md --edit-last --create-if-none
