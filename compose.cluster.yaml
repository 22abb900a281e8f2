# Three nodes on Valkey, behind Caddy on http://localhost:
#   docker compose -f compose.cluster.yaml up --build
# With SITE=game.example, Caddy gets a certificate and serves HTTPS.
name: parlor-cluster

x-node: &node
  build: .
  restart: unless-stopped
  depends_on:
    valkey: { condition: service_healthy }
  env_file: [{ path: .env, required: false, format: raw }] # otherwise a $ in a value begins a variable
  environment: # fixed inside the containers, whatever .env says
    PARLOR_RAW_ENV: "1" # Parlor takes off the quotes and comments that raw leaves on
    HOST: ""
    PORT: "8080"
    ADVERTISE_URL: ""
    GAMES_DIR: /plugins
    STORE: redis://valkey:6379
    # Docker picks the network from these, and only the proxy publishes a port.
    TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  volumes: ["./plugins:/plugins:ro"]
  read_only: true
  cap_drop: [ALL]

services:
  node1: *node
  node2: *node
  node3: *node

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: valkey-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes: ["valkey:/data"]
    healthcheck:
      test: valkey-cli ping | grep -q PONG
      interval: 2s
      retries: 30

  proxy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [node1, node2, node3]
    ports: ["${HOST:-}:80:80", "${HOST:-}:443:443"]
    environment:
      SITE: ${SITE:-:80}
      NODES: node1:8080 node2:8080 node3:8080
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data

volumes:
  valkey:
  caddy:
