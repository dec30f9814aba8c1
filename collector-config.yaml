# An OpenTelemetry Collector for agentlog: OTLP in; spans to Jaeger, Phoenix and a file, and metrics to a file.
# It needs the contrib distribution, 0.144 or later. docs/guides/production.md lists the variables.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:${env:COLLECTOR_GRPC_PORT:-4317}
        max_recv_msg_size_mib: 32
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:${env:COLLECTOR_HTTP_PORT:-4318}

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: ${env:COLLECTOR_MEMORY_MIB:-512}

extensions:
  file_storage:
    directory: ${env:COLLECTOR_DATA:-./collector-data}
    create_directory: true
    directory_permissions: "0700"
    fsync: true

exporters:
  otlp_grpc/jaeger:
    # Not 4317, which is the Collector's own port when both run on one host.
    endpoint: ${env:JAEGER_ENDPOINT:-127.0.0.1:14317}
    tls:
      insecure: ${env:JAEGER_INSECURE:-true}
    # Batching is in the queue, so that a span is on disk before it is acknowledged.
    sending_queue: &queue
      storage: file_storage
      sizer: requests
      queue_size: 100000
      batch:
        flush_timeout: 200ms
        sizer: bytes
        min_size: 500000
        max_size: 3000000  # under gRPC's usual limit of 4 MiB; a single span that is larger is dropped
    # Only what OTLP calls retryable: an HTTP 500 or 401 drops the batch.
    retry_on_failure: &retry
      initial_interval: 1s
      max_interval: 15s
      max_elapsed_time: 0s  # never give up

  otlp_http/phoenix:
    endpoint: ${env:PHOENIX_ENDPOINT:-http://127.0.0.1:6006}
    sending_queue: *queue
    retry_on_failure: *retry

  file:
    path: ${env:COLLECTOR_DATA:-./collector-data}/traces.jsonl
    append: true
    flush_interval: 200ms

  file/metrics:
    path: ${env:COLLECTOR_DATA:-./collector-data}/metrics.jsonl
    append: true
    flush_interval: 200ms

service:
  extensions: [file_storage]
  telemetry:
    metrics:
      level: none  # which would open a port of its own
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_grpc/jaeger, otlp_http/phoenix, file]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [file/metrics]
