name: decision-arcade

services:
  site:
    build:
      context: ..
      dockerfile: website/Dockerfile
    ports:
      - "127.0.0.1:${PORT:-28481}:28481"
    environment:
      PUBLIC_URL: ${PUBLIC_URL:-}
      TRUSTED_PROXY: ${TRUSTED_PROXY:-}
      REPOSITORY_URL: ${REPOSITORY_URL:-}
    volumes:
      - data:/data
      - type: bind
        source: ${BENCHMARK_DIR:-./runs}
        target: /app/website/runs
        read_only: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped

volumes:
  data:
