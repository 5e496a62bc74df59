"""The API as one version described it, without generated code."""

from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from tests.support.programs import ROOT, run


def describe_api() -> bytes:
    """Today's protos, as a serialized FileDescriptorSet."""
    protos = sorted(ROOT.glob("proto/canon/v1/*.proto"))
    return run("protoc", f"-I{ROOT}/proto", "--include_imports", "-o/dev/stdout", *protos, check=True).stdout


class Api:
    def __init__(self, description: bytes) -> None:
        pool = descriptor_pool.DescriptorPool()
        self.methods: dict[str, Any] = {}
        for file in descriptor_pb2.FileDescriptorSet.FromString(description).file:
            pool.Add(file)
            for service in pool.FindFileByName(file.name).services_by_name.values():
                self.methods |= service.methods_by_name
        self.factory = message_factory.MessageFactory(pool)

    def request(self, method: str) -> Any:
        return self.factory.GetPrototype(self.methods[method].input_type)

    def response(self, method: str) -> Any:
        return self.factory.GetPrototype(self.methods[method].output_type)

    def call(self, channel: grpc.Channel, method: str, request: bytes) -> bytes:
        """Returns the first response. On the wire, any call is a stream each way."""
        path = f"/{self.methods[method].containing_service.full_name}/{method}"
        responses: list[bytes] = list(channel.stream_stream(path)(iter([request])))
        return responses[0]
