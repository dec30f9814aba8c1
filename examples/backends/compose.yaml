# The Collector, Jaeger and Phoenix on one machine: `docker compose up`.
# This file has not been run by the project's tests, which start the same programs without Docker.
# Send spans to http://127.0.0.1:4318. Jaeger is on port 16686 and Phoenix on 6006.

services:
  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    user: "0"  # a new volume belongs to root
    volumes:
      - ../../collector-config.yaml:/etc/otelcol-contrib/config.yaml:ro
      - collector:/data
    environment:
      COLLECTOR_HOST: 0.0.0.0
      COLLECTOR_DATA: /data
      JAEGER_ENDPOINT: jaeger:4317
      PHOENIX_ENDPOINT: http://phoenix:6006
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]

  jaeger:
    image: jaegertracing/jaeger:2.12.0
    ports: ["127.0.0.1:16686:16686"]

  phoenix:
    image: arizephoenix/phoenix:version-20.26.1
    volumes: ["phoenix:/data"]
    environment:
      PHOENIX_WORKING_DIR: /data
    ports: ["127.0.0.1:6006:6006"]

volumes:
  collector:
  phoenix:
