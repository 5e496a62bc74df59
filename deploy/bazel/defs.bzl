"""Canonicalizes MLIR in a Bazel build."""

def _find_programs(ctx):
    """Returns the paths of canon and canond."""
    folder = ctx.attr.path or ctx.os.environ.get("CANON_BIN")
    if folder:
        candidates = [(folder + "/canon", folder + "/canond"), (folder + "/client/canon", folder + "/server/canond")]
    else:
        candidates = [(ctx.which("canon"), ctx.which("canond"))]
    for pair in candidates:
        if all([program and ctx.path(program).exists for program in pair]):
            return pair
    fail("canon and canond are not in %s; set `path` or CANON_BIN to the folder that holds them" % (folder or "PATH"))

def _canon_programs_impl(ctx):
    for name, program in zip(["canon", "canond"], _find_programs(ctx)):
        ctx.symlink(program, name)
    ctx.file("BUILD.bazel", 'exports_files(["canon", "canond"])')

canon_programs = repository_rule(
    _canon_programs_impl,
    doc = "Makes the installed programs inputs of the build. Name it `canon_programs`.",
    attrs = {
        "path": attr.string(
            doc = "The absolute path of their folder, or of a checkout's bazel-bin. Default: $CANON_BIN, else $PATH.",
        ),
    },
    environ = ["CANON_BIN", "PATH"],
    local = True,
)

def _output_name(ctx, source):
    """Its path in this package, or else in its repository, below a folder with the target's name."""
    path = source.short_path
    if path.startswith("../"):
        path = path.split("/", 2)[2]
    package = ctx.label.package + "/"
    return "%s/%s" % (ctx.label.name, path[len(package):] if path.startswith(package) else path)

def _mlir_canonicalize_impl(ctx):
    modules = []
    traces = []
    for source in ctx.files.srcs:
        name = _output_name(ctx, source)
        outputs = [ctx.actions.declare_file(name)]
        modules.append(outputs[0])

        # A worker gets what is in this file with each request, and the rest when it starts.
        arguments = ctx.actions.args().use_param_file("@%s", use_always = True).set_param_file_format("multiline")
        arguments.add_all(ctx.attr.flags).add("-o", outputs[0])
        if ctx.attr.trace:
            outputs.append(ctx.actions.declare_file(name + ".trace.json"))
            traces.append(outputs[1])
            arguments.add("--trace-out", outputs[1])
        else:
            arguments.add("--no-trace")

        # Bazel would read "@x" as a file of more arguments.
        arguments.add("--").add(source, format = "./%s" if source.path.startswith("@") else "%s")

        ctx.actions.run(
            executable = ctx.file._canon,
            arguments = ["bazel-action", arguments],
            inputs = [source],
            tools = [ctx.file._canond],
            outputs = outputs,
            mnemonic = "MlirCanonicalize",
            progress_message = "Canonicalizing %s" % source.short_path,
            execution_requirements = {
                "supports-multiplex-workers": "1",
                "supports-worker-cancellation": "1",
                "supports-workers": "1",
            },
        )
    return [
        DefaultInfo(files = depset(modules), runfiles = ctx.runfiles(modules)),
        OutputGroupInfo(traces = depset(traces)),
    ]

mlir_canonicalize = rule(
    _mlir_canonicalize_impl,
    doc = "Canonicalizes each source, in an action of its own, into NAME/SOURCE.",
    attrs = {
        "srcs": attr.label_list(doc = "MLIR text or bytecode.", allow_files = True, mandatory = True),
        "flags": attr.string_list(doc = "The flags of `canon opt`.", default = ["--canonicalize"]),
        "trace": attr.bool(doc = "Also write NAME/SOURCE.trace.json, in the output group `traces`."),
        "_canon": attr.label(default = "@canon_programs//:canon", allow_single_file = True, cfg = "exec"),
        "_canond": attr.label(default = "@canon_programs//:canond", allow_single_file = True, cfg = "exec"),
    },
)
