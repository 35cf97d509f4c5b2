# The gate on GitHub: save as .github/workflows/hpasim.yaml. docs/ci-gate.md has the steps.
#
# Set the paths, and the repository variable HPASIM_DEB_URL to where you keep the package, built on the runner's release.
name: hpasim
on:
  pull_request:
    paths: ["k8s/**", "hpasim/**"]
permissions:
  contents: read
  pull-requests: write
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the target branch as its first parent
      - name: Install hpasim
        env:
          URL: ${{ vars.HPASIM_DEB_URL }}
        run: |
          curl -fsSL "$URL" -o "$RUNNER_TEMP/hpasim.deb"
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends "$RUNNER_TEMP/hpasim.deb" jq
      - name: Simulate
        run: /usr/share/hpasim/recipes/ci-gate --base HEAD^ hpasim/scenario.lua k8s/
      - name: Comment
        if: ${{ !cancelled() && hashFiles('results/gate/summary.md') != '' }}
        continue-on-error: true # a fork's token may not comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          cat results/gate/summary.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file results/gate/summary.md
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: hpasim
          path: results/gate/
