# The gate on GitLab: add to .gitlab-ci.yml. docs/ci-gate.md has the steps.
#
# Set the paths, and the CI/CD variable HPASIM_DEB_URL to where you keep the package, built on the image's release.
hpasim:
  image: debian:bookworm-slim
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["k8s/**/*", "hpasim/**/*"]
  variables:
    GIT_DEPTH: "0" # the base may be many commits back
    DEBIAN_FRONTEND: noninteractive
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates curl git jq
    - curl -fsSL "$HPASIM_DEB_URL" -o /tmp/hpasim.deb
    - apt-get install -y --no-install-recommends /tmp/hpasim.deb
  script:
    - /usr/share/hpasim/recipes/ci-gate --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" hpasim/scenario.lua k8s/
  artifacts:
    when: always
    expose_as: hpasim
    paths: [results/gate/]
