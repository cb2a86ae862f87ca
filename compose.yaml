# One web process and two workers. Put POSTGRES_PASSWORD and VQuant's own settings in .env. See docs/deploy.md.
x-vquant: &vquant
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://vquant:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/vquant
    REDIS_URL: redis://redis:6379/0
    VQUANT_HOME: /data
    VQUANT_STORAGE: ${VQUANT_STORAGE:-/artifacts}
    VQUANT_LOG_FORMAT: json
  volumes:
    - home:/data
    - artifacts:/artifacts
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *vquant
    command: serve --host 0.0.0.0 --no-worker
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      start_period: 60s

  worker:
    <<: *vquant
    command: worker
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: vquant
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, vquant]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  home:
  artifacts:
  postgres:
