"""Against a real grpcio server."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from google.rpc import error_details_pb2, status_pb2
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2, metrics_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.capture.test_metrics import CALLS
from tests.capture.test_outages import WORKERS
from tests.otlp_receiver import histograms
from tests.programs import LAUNCHER

PROGRAM = """
import sys, agentlog
for n in range({steps}):
    agentlog.tool("echo")(str)(f"word {{n}} " * 30)
print("grpc" in sys.modules)
"""


class Service(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self, *answers):
        """Each answer is a function of the call's context. After them, it accepts what it is sent."""
        self.answers, self.spans, self.headers, self.times = list(answers), [], {}, []

    def Export(self, request, context):
        self.headers = dict(context.invocation_metadata())
        self.times.append(time.monotonic())
        if self.answers:
            return self.answers.pop(0)(context)
        spans = (span for each in request.resource_spans for span in each.scope_spans[0].spans)
        self.spans += [span.span_id.hex() for span in spans if not span.name.startswith("run ")]
        return trace_service_pb2.ExportTraceServiceResponse()


class Metrics(metrics_service_pb2_grpc.MetricsServiceServicer):
    points = ()

    def Export(self, request, context):
        self.points = histograms(request)
        return metrics_service_pb2.ExportMetricsServiceResponse()


def reply_then_unavailable(context):
    context.set_code(grpc.StatusCode.UNAVAILABLE)
    return trace_service_pb2.ExportTraceServiceResponse()


def unauthenticated_after_headers(context):
    context.send_initial_metadata([("server", "test")])
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "the key is 100% wrong")


def exhausted(context):
    context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "over quota")


def exhausted_for_a_second(context):
    status = status_pb2.Status(code=8)
    status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay={"seconds": 1}))
    context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
    exhausted(context)


def partly(context):
    rejection = {"rejected_spans": 1, "error_message": "too old"}
    return trace_service_pb2.ExportTraceServiceResponse(partial_success=rejection)


@contextlib.contextmanager
def serving(service, address="127.0.0.1:0", credentials=None, metrics=None, **options):
    server = grpc.server(ThreadPoolExecutor(2), options=[(f"grpc.{key}", n) for key, n in options.items()])
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(service, server)
    if metrics:
        metrics_service_pb2_grpc.add_MetricsServiceServicer_to_server(metrics, server)
    port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(5).wait()


def to(endpoint, **settings):
    settings |= {"ENDPOINT": endpoint, "PROTOCOL": "grpc"}
    return {f"OTEL_EXPORTER_OTLP_{name}": value for name, value in settings.items()}


def export(project, program, endpoint, **settings):
    return project.launch(program, **to(endpoint, **settings))


def arrived_once(project, service):
    return sorted(service.spans) == sorted(step.first.span for step in project.steps)


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_large_batches_arrive_with_their_headers_and_without_grpcio_in_the_program(project, compression):
    with serving(service := Service()) as address:
        settings = {"INSECURE": "true", "COMPRESSION": compression, "TRACES_HEADERS": "Team=a%20b"}
        done = export(project, PROGRAM.format(steps=700), address, **settings)
    assert (done.stdout, done.stderr) == ("False\n", "")
    assert (len(service.spans), service.headers["team"]) == (700, "a b")


def test_spans_of_child_processes_arrive(project):
    with serving(service := Service()) as address:
        done = export(project, WORKERS, f"http://{address}")
    assert (len(service.spans), done.stderr) == (6, "")


def test_children_forked_during_exports_all_end_and_the_helper_is_no_child(project):
    program = """
        import os, agentlog
        step = agentlog.tool(abs)
        for n in range(20):
            step(n)
            if not os.fork():
                os._exit(0)
            assert os.wait()[1] == 0
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            print("no children")
        """
    with serving(service := Service()) as address:
        done = project.launch(program, **to(f"http://{address}"), OTEL_BSP_SCHEDULE_DELAY=1)
    assert (done.stdout, done.stderr) == ("no children\n", "")
    assert arrived_once(project, service)


@pytest.mark.parametrize(
    ("answer", "tries", "said"),
    [
        (reply_then_unavailable, 2, ""),
        (exhausted_for_a_second, 2, ""),
        (exhausted, 1, "RESOURCE_EXHAUSTED: over quota"),
        (unauthenticated_after_headers, 1, "UNAUTHENTICATED: the key is 100% wrong"),
        (partly, 1, "it rejected 1: too old"),
    ],
)
def test_each_answer_is_taken_as_the_specification_says(project, answer, tries, said):
    with serving(service := Service(answer)) as address:
        variables = to(f"http://{address}") | {"OTEL_BSP_SCHEDULE_DELAY": 60_000}
        done = project.launch(PROGRAM.format(steps=1), **variables)
    assert done.stderr == (said and f"agentlog: spans are not reaching http://{address}: {said}\n")
    assert (len(service.times), len(service.spans)) == (tries, tries - 1)
    if answer is exhausted_for_a_second:
        assert service.times[1] - service.times[0] >= 1


def test_each_span_arrives_once_while_connections_are_recycled_and_the_backend_restarts(project):
    project.write(
        "app.py",
        """
        import time, agentlog
        for part in range(3):
            for n in range(30):
                agentlog.tool(abs)(n)
                time.sleep(0.03)
            print(flush=True)
            input()
        """,
    )
    service, recycling = Service(), {"max_connection_age_ms": 100}

    def go_on_once_there_are(count):
        program.stdout.readline()
        while len(service.spans) < count:
            time.sleep(0.05)
        print(file=program.stdin, flush=True)

    with contextlib.ExitStack() as stack:
        with serving(service, **recycling) as address:
            variables = to(f"http://{address}") | {"OTEL_BSP_SCHEDULE_DELAY": 20}
            program = stack.enter_context(project.start(LAUNCHER, "python", "app.py", **variables))
            go_on_once_there_are(30)
        go_on_once_there_are(0)
        with serving(service, address, **recycling):
            go_on_once_there_are(90)
            program.communicate()
    assert len(service.spans) == 90
    assert arrived_once(project, service)


@pytest.mark.parametrize("limit", [4 * 2**20, 1_000_000])
def test_long_prompts_arrive_whatever_the_backends_limit(project, limit):
    program = """
        import agentlog
        for n in range(40):
            with agentlog.llm_call("m", f"{n} " + "lorem ipsüm " * 25_000) as call:
                call["response"] = "ok"
        """
    with serving(service := Service(), max_receive_message_length=limit) as address:
        content = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true"}
        done = project.launch(program, **to(f"http://{address}"), **content)
    assert done.stderr == ""  # This backend takes no metrics.
    assert arrived_once(project, service)


def test_metrics_arrive_too(project, model):
    model.script("a", "b")
    with serving(Service(), metrics=(metrics := Metrics())) as address:
        project.launch(CALLS, **to(f"http://{address}"), **model.environment, OTEL_METRICS_EXPORTER="otlp")
    assert [count for _, _, count, _ in metrics.points] == [2, 2, 2]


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


def test_a_unix_socket_is_reached(project, tmp_path_factory):
    address = f"unix:{tmp_path_factory.mktemp('s')}/otlp"
    with serving(service := Service(), address):
        done = export(project, PROGRAM.format(steps=1), address, INSECURE="true")
    assert (done.stdout, len(service.spans)) == ("False\n", 1)
