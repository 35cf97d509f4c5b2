# The image for scripts/recipes/indexed-job.yaml; see docs/sharding.md.
#
#   docker build -t hpasim:0.2.0 .
FROM debian:bookworm-slim AS build
WORKDIR /src
COPY . .
RUN scripts/package

FROM debian:bookworm-slim
COPY --from=build /src/build/package/*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
# A number, so that Kubernetes can verify runAsNonRoot. There is no ENTRYPOINT: the Job and CI runners start a shell.
USER 65532:65532
WORKDIR /inputs
CMD ["hpasim", "--help"]
