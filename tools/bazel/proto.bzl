"""C++ libraries from .proto files, through the installed protoc."""

def cc_proto(name, src, import_path, deps = [], imports = [], grpc = False, **kwargs):
    """Compiles one .proto file, which may import any of the API's.

    Args:
      name: the cc_library to define.
      src: the .proto file.
      import_path: the path by which other protos import it. Its header is included the same way.
      deps: the libraries of the files that it imports.
      imports: the .proto files that it imports from outside the API, directly or not.
      grpc: whether to generate service stubs too.
      **kwargs: passed to the cc_library.
    """

    # The headers of a file that is imported by its path in the checkout need no include folder.
    package = native.package_name() + "/"
    in_place = import_path.startswith(package)
    stem = import_path[len(package) if in_place else 0:-len(".proto")]
    out = "$(GENDIR)" if in_place else "$(RULEDIR)"

    stems = [stem + ".pb"] + ([stem + ".grpc.pb"] if grpc else [])
    command = [
        "source=./$(location %s);" % src,
        "$(location @system//:bin/protoc) -I$${source%%/%s} -Iproto -I/usr/include" % import_path,
        "--cpp_out=" + out,
    ]
    if grpc:
        command.append("--plugin=protoc-gen-grpc=$(location @system//:bin/grpc_cpp_plugin) --grpc_out=" + out)
    native.genrule(
        name = name + "_sources",
        srcs = [src, "//proto:protos"] + imports,
        outs = [each + extension for each in stems for extension in [".h", ".cc"]],
        cmd = " ".join(command + [import_path]),
        tools = ["@system//:bin/grpc_cpp_plugin", "@system//:bin/protoc"],
    )
    native.cc_library(
        name = name,
        srcs = [each + ".cc" for each in stems],
        hdrs = [each + ".h" for each in stems],
        copts = ["-w"],
        includes = [] if in_place else ["."],
        deps = deps + ["@system//:protobuf"] + (["@system//:grpc"] if grpc else []),
        **kwargs
    )
