# From the top of the source tree, after tools/package:
#   docker build --tag canon --file deploy/container/Dockerfile dist
FROM debian:12-slim

COPY canon_*.deb /tmp/
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates /tmp/canon_*.deb \
 && rm -rf /tmp/canon_*.deb /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /var/lib/canon --create-home --skel /dev/null canon

USER 10001
VOLUME /var/lib/canon
EXPOSE 7433

# With TLS or tokens, give the health check its own through the CANON_* variables.
ENV CANON_SERVER=127.0.0.1:7433
HEALTHCHECK --interval=10s --timeout=10s --start-period=10s CMD ["canon", "status"]

# It starts only with credentials, or with --allow-insecure.
ENTRYPOINT ["canond", "--listen=0.0.0.0:7433", "--data-dir=/var/lib/canon"]
