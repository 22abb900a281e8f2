# One node on http://localhost:8080: docker compose up --build
name: parlor

services:
  parlor:
    build: .
    restart: unless-stopped
    ports: ["${HOST:-}:${PORT:-8080}:8080"]
    env_file: [{ path: .env, required: false, format: raw }] # otherwise a $ in a value begins a variable
    environment: # fixed inside the container, whatever .env says
      PARLOR_RAW_ENV: "1" # Parlor takes off the quotes and comments that raw leaves on
      HOST: ""
      PORT: "8080"
      DATA_DIR: /data
      GAMES_DIR: /plugins
    volumes:
      - data:/data
      - ./plugins:/plugins:ro
    read_only: true
    cap_drop: [ALL]

# A proxy on the host arrives from the gateway. It is fixed, so that TRUSTED_PROXIES can name it.
networks:
  default:
    ipam:
      config: [{ subnet: 10.213.80.0/28, gateway: 10.213.80.1 }]

volumes:
  data:
