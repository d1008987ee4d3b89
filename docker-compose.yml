# Servers for trying Colorfast on one machine. They listen on loopback only.
#
#   docker compose up -d --wait                       Qdrant
#   docker compose --profile postgres up -d --wait    and PostgreSQL, for a shared ledger
name: colorfast

services:
  qdrant:
    image: qdrant/qdrant:v1.18.3 # within one minor version of the client in go.mod
    restart: unless-stopped
    ports:
      - 127.0.0.1:6333:6333 # REST and the dashboard
      - 127.0.0.1:6334:6334 # gRPC, which Colorfast uses
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__SERVICE__ENABLE_CORS: "false" # or any web page could call the REST port
    volumes:
      - qdrant:/qdrant/storage
      - snapshots:/qdrant/snapshots
    healthcheck:
      # The image has bash and no curl.
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/6333 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && read -r _ status _ <&3 && [ "$$status" = 200 ]
      interval: 3s
      timeout: 3s
      retries: 20
      start_period: 10s

  postgres:
    profiles: [postgres]
    image: postgres:17.6
    restart: unless-stopped
    ports:
      - 127.0.0.1:5432:5432
    environment:
      POSTGRES_USER: colorfast
      POSTGRES_DB: colorfast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-colorfast}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=colorfast, --dbname=colorfast]
      interval: 3s
      timeout: 3s
      retries: 20

volumes:
  qdrant:
  snapshots:
  postgres:
