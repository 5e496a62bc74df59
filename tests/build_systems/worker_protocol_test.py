"""`canon bazel-action --persistent_worker`, spoken to through Bazel's own .proto file."""

import importlib
import subprocess
import sys

from google.protobuf.internal.encoder import _VarintBytes

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, faulty
from tests.support.programs import CANON, children, run

PROTOS = "/usr/share/bazel/embedded_tools/src/main/protobuf"


def test_multiplexes_and_cancels(faulty_server, folder):
    run("protoc", f"-I{PROTOS}", f"--python_out={folder}", "worker_protocol.proto", check=True)
    sys.path.insert(0, str(folder))
    protocol = importlib.import_module("worker_protocol_pb2")
    (folder / "endless").write_bytes(faulty("stall"))
    (folder / "quick").write_bytes(ADD_ZERO)

    def send(number, *arguments, cancel=False):
        message = protocol.WorkRequest(request_id=number, arguments=arguments, cancel=cancel).SerializeToString()
        worker.stdin.write(_VarintBytes(len(message)) + message)

    def receive():
        size = worker.stdout.read(1)[0]
        assert size < 128
        return protocol.WorkResponse.FromString(worker.stdout.read(size))

    command = [CANON, "bazel-action", "--persistent_worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, cwd=folder) as worker:
        try:
            send(1, f"--server={faulty_server.address}", "endless", "-o", "never")
            faulty_server.await_metric("busy_workers", 1)
            for number in (2, 3):
                send(number, "--canonicalize", "quick", "-o", "done")
                assert receive() == protocol.WorkResponse(request_id=number)
            assert len(children(worker.pid)) == 1

            send(2, cancel=True)  # Too late, so it has no answer.
            send(1, cancel=True)
            cancelled = receive()
            assert (cancelled.request_id, cancelled.was_cancelled) == (1, True)
            faulty_server.await_metric("busy_workers", 0)

            send(4, "quick")
            assert "-o FILE" in receive().output
            worker.stdin.close()
            assert worker.wait(60) == 0
        finally:
            worker.kill()
    assert (folder / "done").read_bytes() == ADD_ZERO_CANONICAL and not (folder / "never").exists()
