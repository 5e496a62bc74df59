"""C++ libraries from .proto files, through the installed protoc."""

def cc_proto(name, src, import_path, imports = [], deps = [], grpc = False, **kwargs):
    """Compiles one .proto file.

    Args:
      name: the cc_library to define.
      src: the .proto file.
      import_path: the path by which other protos import it. Its header is included the same way.
      imports: the project's .proto files that it imports.
      deps: their libraries.
      grpc: whether to generate service stubs too.
      **kwargs: passed to the cc_library.
    """
    stem = import_path[:-len(".proto")]
    stems = [stem + ".pb"] + ([stem + ".grpc.pb"] if grpc else [])
    command = [
        "source=$(location %s);" % src,
        "$(location @system//:bin/protoc) -I$${source%%/%s} -I/usr/include --cpp_out=$(RULEDIR)" % import_path,
    ]
    if grpc:
        command.append("--plugin=protoc-gen-grpc=$(location @system//:bin/grpc_cpp_plugin) --grpc_out=$(RULEDIR)")
    native.genrule(
        name = name + "_sources",
        srcs = [src] + imports,
        outs = [each + extension for each in stems for extension in [".h", ".cc"]],
        cmd = " ".join(command + [import_path]),
        tools = ["@system//:bin/grpc_cpp_plugin", "@system//:bin/protoc"],
    )
    native.cc_library(
        name = name,
        srcs = [each + ".cc" for each in stems],
        hdrs = [each + ".h" for each in stems],
        copts = ["-w"],
        includes = ["."],
        deps = deps + ["@system//:protobuf"] + (["@system//:grpc"] if grpc else []),
        **kwargs
    )
