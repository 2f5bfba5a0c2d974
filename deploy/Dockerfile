# Untested: no container engine was at hand. From the repository's root:
#   docker build -f deploy/Dockerfile -t jishi .
FROM rust:1.95-bookworm AS build
WORKDIR /src
# .dockerignore lists what this copies.
COPY . .
RUN cargo build --release --locked --bin jishi

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/* \
  && useradd --system --uid 10001 jishi && install -d -o jishi -m 700 /var/lib/jishi
COPY --from=build /src/target/release/jishi /usr/local/bin/
USER 10001
ENV JISHI_LISTEN=0.0.0.0:8080 JISHI_DATA_DIR=/var/lib/jishi
VOLUME /var/lib/jishi
EXPOSE 8080
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["jishi"]
CMD ["serve"]
