# Copy env.example to .env beside this file, fill it in, then: docker compose up -d --build
name: sparring

x-sparring: &sparring
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    ALLOWED_HOSTS: ${DOMAIN:?Set DOMAIN in .env}
    DATABASE_URL: postgres://sparring:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/sparring
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis/0
    SPARRING_HTTPS: "true"
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  ulimits: &open-files
    nofile: {soft: 65536, hard: 65536}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *sparring
    volumes: ["backups:/backups"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import *; urlopen(Request("http://127.0.0.1:8000/healthz", headers={"Host":"${DOMAIN}"}))
      start_period: 1m

  worker:
    <<: *sparring
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sparring
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sparring]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds the leases of open vaults, which must never reach a disk.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD}"]
    tmpfs: [/data]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
    ulimits: *open-files
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [web]

volumes:
  backups:
  certificates:
  database:
