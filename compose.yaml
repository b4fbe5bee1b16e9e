# Run `./dev package` first. docs/operations.md has the steps.
services:
  database:
    build: .
    environment:
      POSTGRES_DB: memory
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?give the superuser a password}
      MEMORY_SERVER_PASSWORD: ${MEMORY_SERVER_PASSWORD:?give the role memory_server a password}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - data:/var/lib/postgresql
      - ./devtools/packaging/first_start.sql:/docker-entrypoint-initdb.d/memory.sql:ro
    healthcheck:
      # Over TCP, which the server that runs first_start.sql does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      retries: 20

  server:
    build: .
    user: postgres
    entrypoint: [memory-server]
    command: [serve, --listen=0.0.0.0:6767]
    # It gives open requests 30 seconds.
    stop_grace_period: 35s
    environment:
      MEMORY_DATABASE_URL: postgresql://memory_server@database/memory
      PGPASSWORD: ${MEMORY_SERVER_PASSWORD:?give the role memory_server a password}
    ports:
      - 127.0.0.1:6767:6767
    depends_on:
      database:
        condition: service_healthy

volumes:
  data:
