"""An OTLP/HTTP endpoint on loopback that keeps what it is sent."""

import base64
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bodies = []
        self.metrics = []
        self.answers = {"/v1/traces": [], "/v1/metrics": []}
        """For each path, the status, headers and body of its next answers."""
        self.max_bytes = 2**30
        self.url = f"http://127.0.0.1:{self.server_port}"

    def save(self, path):
        """As the Collector's file exporter would."""
        requests = (MessageToDict(ExportTraceServiceRequest.FromString(body)) for body in self.bodies)
        text = "\n".join(map(json.dumps, requests))
        in_hex = lambda found: found[1] + base64.b64decode(found[2]).hex()  # noqa: E731
        path.write_text(re.sub(r'("(?:traceId|spanId|parentSpanId)": ")([^"]+)', in_hex, text))

    @property
    def spans(self):
        """Those of steps."""
        return [span for span in self.every_span if "agentlog.session.kind" not in span["attributes"]]

    @property
    def every_span(self):
        return [
            {
                "name": span.name,
                "trace": span.trace_id.hex(),
                "id": span.span_id.hex(),
                "parent": span.parent_span_id.hex(),
                "resource": _plain(by_resource.resource.attributes),
                "attributes": _plain(span.attributes),
                "events": [_plain(event.attributes) for event in span.events],
                "links": [link.span_id.hex() for link in span.links],
                "schema": by_scope.schema_url,
                "status": span.status.message,
            }
            for body in self.bodies
            for by_resource in ExportTraceServiceRequest.FromString(body).resource_spans
            for by_scope in by_resource.scope_spans
            for span in by_scope.spans
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        scripted = self.server.answers.get(self.path)
        usual = 200 if len(body) <= self.server.max_bytes else 413, {}, b""
        status, headers, answer = scripted.pop(0) if scripted else usual
        if status == 200 and self.path == "/v1/traces":
            self.server.bodies.append(body)
        elif status == 200 and self.path == "/v1/metrics":
            self.server.metrics.append(ExportMetricsServiceRequest.FromString(body))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(answer)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


def histograms(request):
    """The points of an export of metrics: the metric's name, the attributes, the count and the sum."""
    metrics = (
        one for each in request.resource_metrics for scope in each.scope_metrics for one in scope.metrics
    )
    return [
        (metric.name, _plain(point.attributes), point.count, point.sum)
        for metric in metrics
        for point in metric.histogram.data_points
    ]


def _plain(attributes):
    return {
        item.key: getattr(item.value, item.value.WhichOneof("value") or "string_value") for item in attributes
    }


@contextmanager
def receiving():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
