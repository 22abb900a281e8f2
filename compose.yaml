# One node on http://localhost:8080: docker compose up --build
name: parlor

services:
  parlor:
    build: .
    restart: unless-stopped
    ports: ["${PORT:-8080}:8080"]
    env_file: [{ path: .env, required: false }]
    environment: # fixed inside the container, whatever .env says
      HOST: ""
      PORT: "8080"
      DATA_DIR: /data
      GAMES_DIR: /plugins
    volumes:
      - data:/data
      - ./plugins:/plugins:ro
    read_only: true
    cap_drop: [ALL]

volumes:
  data:
