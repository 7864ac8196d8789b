# Two instances of the report service on PostgreSQL, behind http://localhost:8080.
# Keep POSTGRES_PASSWORD in a file .env beside this one. See docs/service.md.
name: diffgate

services:
  proxy:
    image: caddy:2
    configs: [{source: caddy, target: /etc/caddy/Caddyfile}]
    ports: ["127.0.0.1:8080:8080"]
    depends_on: [server]
    restart: unless-stopped

  server:
    build: .
    command: [serve, --listen, ":8080", --public-url, "${PUBLIC_URL:-http://localhost:8080}"]
    environment:
      DIFFGATE_DATABASE: postgres://diffgate@database/diffgate?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    deploy: {replicas: 2}
    depends_on:
      database: {condition: service_healthy}
    stop_grace_period: 30s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: diffgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, diffgate]
      interval: 2s
      retries: 30
    restart: unless-stopped

configs:
  caddy:
    content: |
      :8080 {
        reverse_proxy {
          dynamic a server 8080 {
            refresh 5s
          }
          lb_try_duration 5s
        }
      }

volumes:
  database:
