"""Against a real grpcio server."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.capture.test_outages import WORKERS

PROGRAM = """
import sys, agentlog
for n in range({steps}):
    agentlog.tool("echo")(str)(f"word {{n}} " * 30)
print("grpc" in sys.modules)
"""


class Service(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self, *refusals):
        self.refusals, self.spans, self.headers = list(refusals), [], {}

    def Export(self, request, context):
        self.headers = dict(context.invocation_metadata())
        if self.refusals:
            context.abort(self.refusals.pop(0), "the key is 100% wrong")
        self.spans += [span for each in request.resource_spans for span in each.scope_spans[0].spans]
        return trace_service_pb2.ExportTraceServiceResponse()


@contextlib.contextmanager
def serving(service, address="127.0.0.1:0", credentials=None):
    server = grpc.server(ThreadPoolExecutor(2))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(service, server)
    port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(0).wait()


def export(project, program, endpoint, **settings):
    variables = {f"OTEL_EXPORTER_OTLP_{name}": value for name, value in settings.items()}
    return project.launch(
        program, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, OTEL_EXPORTER_OTLP_PROTOCOL="grpc", **variables
    )


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_large_batches_arrive_with_their_headers_and_without_grpcio(project, compression):
    with serving(service := Service()) as address:
        settings = {"INSECURE": "true", "COMPRESSION": compression, "TRACES_HEADERS": "Team=a%20b"}
        done = export(project, PROGRAM.format(steps=700), address, **settings)
    assert (done.stdout, done.stderr) == ("False\n", "")
    assert (len(service.spans), service.headers["team"]) == (700, "a b")


def test_spans_of_child_processes_arrive(project):
    with serving(service := Service()) as address:
        done = export(project, WORKERS, f"http://{address}")
    assert (len(service.spans), done.stderr) == (6, "")


def test_a_passing_refusal_is_tried_again_and_a_lasting_one_is_named(project):
    service = Service(grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.UNAVAILABLE)
    with serving(service) as address:
        refused, taken = (export(project, PROGRAM.format(steps=1), f"http://{address}") for _ in range(2))
    assert refused.stderr.endswith(": gRPC status 16: the key is 100% wrong\n")
    assert (len(service.spans), taken.stderr) == (1, "")


def test_tls_checks_the_server_and_shows_the_clients_certificate(project):
    authority = trustme.CA()
    ours, theirs = authority.issue_cert("client.test"), authority.issue_cert("127.0.0.1")
    pems = {
        "CERTIFICATE": authority.cert_pem,
        "CLIENT_CERTIFICATE": ours.cert_chain_pems[0],
        "CLIENT_KEY": ours.private_key_pem,
    }
    files = {name: project.write(name, pem.bytes().decode()) for name, pem in pems.items()}
    pair = theirs.private_key_pem.bytes(), theirs.cert_chain_pems[0].bytes()
    credentials = grpc.ssl_server_credentials([pair], authority.cert_pem.bytes(), require_client_auth=True)
    with serving(service := Service(), credentials=credentials) as address:
        distrusting = export(project, PROGRAM.format(steps=1), address)
        trusting = export(project, PROGRAM.format(steps=2), address, **files)
    assert "CERTIFICATE_VERIFY_FAILED" in distrusting.stderr
    assert (len(service.spans), trusting.stderr) == (2, "")


def test_a_unix_socket_is_left_to_grpcio(project, tmp_path_factory):
    address = f"unix:{tmp_path_factory.mktemp('s')}/otlp"
    with serving(service := Service(), address):
        done = export(project, PROGRAM.format(steps=1), address, INSECURE="true")
    assert (done.stdout, len(service.spans)) == ("True\n", 1)
