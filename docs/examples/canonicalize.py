"""Canonicalizes a file through a running canond. docs/api.md says how to generate the stubs.

Usage: canonicalize.py ADDRESS FILE
"""

import sys
from pathlib import Path

import grpc
from canon.v1 import canonicalize_pb2, service_pb2_grpc


def main(address: str, path: str) -> int:
    request = canonicalize_pb2.CanonicalizeRequest(
        input=Path(path).read_bytes(),
        input_name=path,
        config=canonicalize_pb2.Config(region_simplify=canonicalize_pb2.REGION_SIMPLIFY_AGGRESSIVE),
    )
    # gRPC's default refuses a response over 4 MB.
    with grpc.insecure_channel(address, options=[("grpc.max_receive_message_length", -1)]) as channel:
        response = service_pb2_grpc.CanonServiceStub(channel).Canonicalize(request, timeout=60)

    for diagnostic in response.diagnostics:
        at = diagnostic.location
        print(f"{at.file}:{at.line}:{at.column}: {diagnostic.message}", file=sys.stderr)
    sys.stdout.buffer.write(response.output)
    return 0 if response.outcome == canonicalize_pb2.OUTCOME_OK else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
