# whyset as separate processes. Copy .env.example to .env and fill in its secrets; see docs/deployment.md.
name: whyset

x-whyset: &whyset
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Every setting in .env reaches every process, but for those that are set below.
  env_file: [{path: .env, required: false}]
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes:
    # Shared, so that all have the key that destinations' secrets are encrypted with.
    - home:/var/lib/whyset
    - ${WHYSET_RUNBOOKS:-./runbooks}:/runbooks:ro

x-inside: &inside
  WHYSET_HOME: /var/lib/whyset
  WHYSET_RUNBOOKS: /runbooks
  POSTGRES_PASSWORD: ""
  REDIS_PASSWORD: ""
  CLICKHOUSE_ADMIN_PASSWORD: ""

x-diagnosing: &diagnosing
  <<: *whyset
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    # Alerts are taken in while the telemetry is down, so this doesn't wait for health.
    mcp: {condition: service_started}
  environment:
    <<: *inside
    WHYSET_DATABASE_URL: postgresql://whyset:${POSTGRES_PASSWORD:?set it in .env}@postgres/whyset
    WHYSET_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    WHYSET_MCP_URL: http://mcp:8000/mcp
    WHYSET_MCP_TOKEN: ${WHYSET_MCP_TOKEN:?set it in .env}
    CLICKHOUSE_PASSWORD: ""
    LLM_LOCALHOST: host.docker.internal

x-background: &background
  <<: *diagnosing
  healthcheck:
    test: [CMD, whyset, doctor, --only, workers]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  serve:
    <<: *diagnosing
    command: [serve, --host, 0.0.0.0]
    ports: ["${WHYSET_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck: &answers
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=7)"]
      interval: 10s
      timeout: 8s
      start_period: 60s

  worker:
    <<: *background
    command: [worker]

  beat:
    <<: *background
    command: [beat]

  # The only process that has ClickHouse's password. Clients reach its tools through serve's /mcp.
  mcp:
    <<: *whyset
    command: [mcp, --transport, http, --host, 0.0.0.0, --clickhouse-only]
    depends_on:
      clickhouse: {condition: service_healthy}
    environment:
      <<: *inside
      WHYSET_API_TOKEN: ""
      WHYSET_SECRET_KEY: ""
      WHYSET_MCP_URL: ""
      LLM_API_KEY: ""
      LLM_FALLBACK_API_KEY: ""
      CLICKHOUSE_HOST: clickhouse
      CLICKHOUSE_PORT: "8123"
      CLICKHOUSE_SECURE: "false"
      CLICKHOUSE_USER: whyset
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
      CLICKHOUSE_DATABASE: ${CLICKHOUSE_DATABASE:-cdn}
      CLICKHOUSE_MCP_AUTH_TOKEN: ${WHYSET_MCP_TOKEN:?set it in .env}
      CLICKHOUSE_MCP_ALLOWED_HOSTS: mcp:8000
    healthcheck: *answers

  clickhouse:
    image: clickhouse/clickhouse-server:25.8
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: admin
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_ADMIN_PASSWORD:?set it in .env}
      CLICKHOUSE_DB: ${CLICKHOUSE_DATABASE:-cdn}
      READER_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
      READER_GRANT: GRANT SELECT, dictGet ON ${CLICKHOUSE_DATABASE:-cdn}.*
    ports: ["127.0.0.1:8123:8123"]
    ulimits:
      nofile: 262144
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/clickhouse-reader.xml:/etc/clickhouse-server/users.d/reader.xml:ro
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://clickhouse:8123/ping"]
      interval: 5s
      start_period: 60s

  # It only wakes workers, so it keeps nothing: the queue itself is in PostgreSQL.
  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: whyset
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whyset]
      interval: 5s
      start_period: 30s

volumes:
  home:
  clickhouse:
  postgres:
