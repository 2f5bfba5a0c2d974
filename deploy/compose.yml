# Untested: no container engine was at hand. From the repository's root:
#   printf 'MYSQL_PASSWORD=%s\nJISHI_ADMIN_TOKEN=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) >deploy/.env
#   docker compose -f deploy/compose.yml up
name: jishi

services:
  jishi:
    build: {context: .., dockerfile: deploy/Dockerfile}
    environment:
      JISHI_DATABASE_URL: mysql://jishi:${MYSQL_PASSWORD:?set it in deploy/.env}@mysql:3306/jishi
      JISHI_REDIS_URL: redis://redis:6379
      JISHI_ADMIN_TOKEN: ${JISHI_ADMIN_TOKEN:?set it in deploy/.env}
      JISHI_LOG_FORMAT: json
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["uploads:/var/lib/jishi"]
    stop_grace_period: 35s
    restart: unless-stopped
    depends_on:
      mysql: {condition: service_healthy}
      redis: {condition: service_started}

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: jishi
      MYSQL_USER: jishi
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["mysql:/var/lib/mysql"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which is closed while the image sets the server up.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 2s
      retries: 90

  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    restart: unless-stopped

volumes:
  uploads:
  mysql:
  redis:
