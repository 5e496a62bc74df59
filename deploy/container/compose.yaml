# Three replicas behind HAProxy, with one PostgreSQL, for this machine's loopback. After tools/package:
#   POSTGRES_PASSWORD=... docker compose --file deploy/container/compose.yaml up --build
name: canon

x-replica: &replica
  build:
    context: ../../dist
    dockerfile: ../deploy/container/Dockerfile
  # Only the other containers can reach a replica, so HAProxy talks to it without TLS. To change that, give the
  # replicas certificates, and give HAProxy both CANON_REPLICA_CA and CANON_REPLICA_NAME.
  command:
    - --allow-insecure
    - --store=postgresql://canon@postgres/canon
    - --drain-delay=3s
    - --workers=4
    - --max-memory-bytes=1GiB
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
  depends_on:
    postgres: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 8g
  stop_grace_period: 150s
  restart: unless-stopped

services:
  replica1: *replica
  replica2: *replica
  replica3: *replica

  haproxy:
    image: haproxy:2.6
    volumes: ["../haproxy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    environment:
      CANON_BIND: 0.0.0.0:7433
      CANON_REPLICA_1: replica1:7433
      CANON_REPLICA_2: replica2:7433
      CANON_REPLICA_3: replica3:7433
    ports: ["127.0.0.1:7433:7433"]
    depends_on:
      replica1: {condition: service_healthy, restart: true}
      replica2: {condition: service_healthy, restart: true}
      replica3: {condition: service_healthy, restart: true}
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: canon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    volumes: ["store:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=canon]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  store:
