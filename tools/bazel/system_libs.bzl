"""The `@system` repository: installed libraries, found through pkg-config and llvm-config."""

_PKG_CONFIG_LIBRARIES = {
    "absl": [
        "absl_cleanup",
        "absl_flat_hash_map",
        "absl_flat_hash_set",
        "absl_random_random",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_synchronization",
        "absl_time",
    ],
    "cares": ["libcares"],
    "cli11": ["CLI11"],
    "grpc": ["grpc++"],
    "gtest_main": ["gtest_main", "gmock"],
    "libevent": ["libevent"],
    "nghttp2": ["libnghttp2"],
    "prometheus": ["prometheus-cpp-pull"],
    "protobuf": ["protobuf"],
    "seccomp": ["libseccomp"],
    "spdlog": ["spdlog"],
    "sqlite3": ["sqlite3"],
    "z3": ["z3"],
    "zstd": ["libzstd"],
}

# These are many small libraries, and slow to load as shared ones.
_STATIC_PREFIXES = ["absl_", "address_sorting", "cares", "gpr", "grpc", "protobuf", "re2", "upb"]

# The `test` dialects and transform ops that mlir-opt accepts are not in libMLIR.so.
_MLIR_TEST_ARCHIVES = [
    "MLIRTestDialect",
    "MLIRTestDynDialect",
    "MLIRTestIRDLToCppDialect",
    "MLIRTestTransformDialect",
    "MLIRTestTransforms",
    "MLIRTilingInterfaceTestPasses",
]

# The client is linked statically, and takes from these only the LSP transport and what that needs.
_LLVM_LSP_ARCHIVES = ["LLVMSupportLSP", "LLVMSupport", "LLVMDemangle"]

_HEALTH_PROTO = "/usr/share/grpc-proto/grpc/health/v1/health.proto"

def _missing(what):
    fail("%s; tools/setup installs the packages that the build needs" % what)

def _words(ctx, command):
    result = ctx.execute(command)
    if result.return_code:
        _missing("`%s` failed: %s" % (" ".join(command), result.stderr.strip()))
    return [word for word in result.stdout.strip().split(" ") if word]

def _library(name, **attributes):
    pairs = ["%s = %r" % pair for pair in attributes.items()]
    return "cc_library(name = %r, %s)" % (name, ", ".join(pairs))

def _link_flag(flag):
    name = flag[len("-l"):]
    if flag.startswith("-l") and any([name.startswith(prefix) for prefix in _STATIC_PREFIXES]):
        return "-l:lib%s.a" % name
    return flag

def _pkg_config_library(ctx, name, packages):
    cflags = _words(ctx, ["pkg-config", "--cflags"] + packages)
    libs = _words(ctx, ["pkg-config", "--static", "--libs"] + packages)
    flags = depset([_link_flag(flag) for flag in libs if not flag.startswith("-Wl,")]).to_list()
    return _library(
        name,
        defines = [flag[len("-D"):] for flag in cflags if flag.startswith("-D")],
        linkopts = ["-Wl,--as-needed"] + flags,
    )

def _mlir_test_passes(ctx, lib_dir):
    """MLIR installs its test passes without headers, so their archives are read for the functions that register them."""
    archives = sorted([
        str(path)
        for path in ctx.path(lib_dir).readdir()
        if path.basename.startswith("libMLIR") and "Test" in path.basename and "Translation" not in path.basename
    ])
    lines = ctx.execute(["nm", "--defined-only", "--extern-only", "--demangle"] + archives).stdout.splitlines()
    functions = sorted(depset([
        line.partition(" T ")[2][:-len("()")]
        for line in lines
        if (" T mlir::register" in line or " T mlir::test::register" in line) and line.endswith("()")
    ]).to_list())
    ctx.file("test_passes.cc", "\n".join(
        ["namespace %s { void %s(); }" % tuple(each.rsplit("::", 1)) for each in functions] +
        ["void RegisterMlirTestPasses() {"] + ["  %s();" % each for each in functions] + ["}", ""],
    ))
    return _library("mlir_test_passes", srcs = ["test_passes.cc"], linkopts = archives, deps = [":mlir_test_dialects"])

def _mlir_libraries(ctx):
    llvm_config = ctx.os.environ.get("LLVM_CONFIG", "llvm-config-22")
    include_dir = _words(ctx, [llvm_config, "--includedir"])[0]
    lib_dir = _words(ctx, [llvm_config, "--libdir"])[0]
    for folder in ["llvm", "llvm-c", "mlir", "mlir-c"]:
        ctx.symlink(include_dir + "/" + folder, "include/" + folder)
    linkopts = ["-L" + lib_dir, "-Wl,-rpath," + lib_dir, "-lMLIR"] + _words(ctx, [llvm_config, "--libs"])
    return [
        'cc_library(name = "mlir", hdrs = glob(["include/**"]), includes = ["include"], linkopts = %r)' % linkopts,
        _library("mlir_test_dialects", linkopts = ["-l" + name for name in _MLIR_TEST_ARCHIVES], deps = [":mlir"]),
        _mlir_test_passes(ctx, lib_dir),
        'cc_library(name = "llvm_lsp", hdrs = glob(["include/llvm*/**"]), includes = ["include"], linkopts = %r)' %
        ["%s/lib%s.a" % (lib_dir, name) for name in _LLVM_LSP_ARCHIVES],
    ]

def _system_libs_impl(ctx):
    targets = [_pkg_config_library(ctx, name, packages) for name, packages in _PKG_CONFIG_LIBRARIES.items()]
    targets.append(_library("grpc_reflection", linkopts = [_link_flag("-lgrpc++_reflection")], deps = [":grpc"]))
    targets.append(_library("libpq", linkopts = ["-lpq"]))
    targets.append(_library("mimalloc", linkopts = ["-lmimalloc"]))
    targets += _mlir_libraries(ctx)

    for tool in ["protoc", "grpc_cpp_plugin"]:
        ctx.symlink(ctx.which(tool) or _missing(tool + " is not on PATH"), "bin/" + tool)
    ctx.symlink(_HEALTH_PROTO, "grpc/health/v1/health.proto")
    targets.append('exports_files(["bin/protoc", "bin/grpc_cpp_plugin", "grpc/health/v1/health.proto"])')

    ctx.file("BUILD.bazel", "\n".join(['package(default_visibility = ["//visibility:public"])'] + targets))

system_libs = repository_rule(
    _system_libs_impl,
    environ = ["LLVM_CONFIG", "PKG_CONFIG_PATH"],
    configure = True,
)
