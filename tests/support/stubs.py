"""Python stubs for the API, and for gRPC's health and reflection services."""

import importlib
import shutil
import sys
from pathlib import Path
from types import ModuleType

from tests.support.programs import ROOT, run

GRPC_PROTOS = Path("/usr/share/grpc-proto/grpc")


def generate_stubs(folder: Path) -> Path:
    """Writes them into `folder`, from where `load` then takes them."""
    plugin = f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}"
    for root, pattern in (
        (ROOT / "proto", "canon/v1/*.proto"),
        (GRPC_PROTOS / "health/v1", "health.proto"),
        (GRPC_PROTOS / "reflection/v1alpha", "reflection.proto"),
    ):
        run("protoc", f"-I{root}", plugin, f"--python_out={folder}", f"--grpc_out={folder}", *root.glob(pattern),
            check=True)
    sys.path.insert(0, str(folder))
    return folder


def load(name: str) -> tuple[ModuleType, ModuleType]:
    """The messages and the services of one .proto file."""
    return importlib.import_module(name + "_pb2"), importlib.import_module(name + "_pb2_grpc")
