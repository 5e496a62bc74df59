"""Canonicalizes MLIR in a Bazel build."""

# The flags of `canon opt` that name a file on which the output depends. Credentials are files too, but they change no
# output, and as inputs they would be uploaded to remote caches. CanonConfig.cmake has the same list.
_FILE_FLAGS = ["load-dialect-plugin", "load-pass-plugin", "pdl-patterns", "transform-script"]

def _check_pair(ctx, canon, canond):
    """Fails unless `canon` starts `canond`. Otherwise another compiler's outputs would be cached as this one's."""
    real_folder = ctx.path(canon).realpath.dirname
    for started in [ctx.path("%s/canond" % real_folder), ctx.path("%s/server/canond" % real_folder.dirname)]:
        if started.exists:
            if started.realpath != ctx.path(canond).realpath:
                fail("%s would start %s and not %s; put a copy of canon beside that one" % (canon, started, canond))
            return

def _find_programs(ctx):
    """Returns the paths of canon and canond."""
    folder = ctx.attr.path or ctx.os.environ.get("CANON_BIN")
    if folder:
        candidates = [(folder + "/canon", folder + "/canond"), (folder + "/client/canon", folder + "/server/canond")]
    else:
        candidates = [(ctx.which("canon"), ctx.which("canond"))]
    for pair in candidates:
        if all([program and ctx.path(program).exists for program in pair]):
            if folder:
                _check_pair(ctx, *pair)
            return pair
    fail("canon and canond are not in %s; set `path` or CANON_BIN to the folder that holds them" % (folder or "PATH"))

def _digest(ctx, program):
    result = ctx.execute(["sha256sum", program])
    if result.return_code:
        fail("cannot read %s: %s" % (program, result.stderr))
    return result.stdout.lstrip("\\")[:8]

def _canon_programs_impl(ctx):
    programs = _find_programs(ctx)

    # Bazel may keep a multiplex worker after its programs have changed, unless their path changes too. This name is
    # the same on every machine, so caches can still be shared.
    folder = "".join([_digest(ctx, program) for program in programs])
    targets = []
    for name, program in zip(["canon", "canond"], programs):
        link = "%s/%s" % (folder, name)
        ctx.symlink(program, link)
        targets.append('alias(name = "%s", actual = "%s", visibility = ["//visibility:public"])' % (name, link))
    ctx.file("BUILD.bazel", "\n".join(targets))

canon_programs = repository_rule(
    _canon_programs_impl,
    doc = "Makes the installed programs inputs of the build. In a WORKSPACE, name it `canon_programs`.",
    attrs = {
        "path": attr.string(
            doc = "The absolute path of their folder, or of a checkout's bazel-bin. Default: $CANON_BIN, else $PATH.",
        ),
    },
    environ = ["CANON_BIN", "PATH"],
    local = True,
)

def _output_name(ctx, source):
    """Returns NAME/PATH, where PATH is relative to this package, or else to the source's repository."""
    path = source.short_path
    if path.startswith("../"):
        path = path.split("/", 2)[2]
    package = ctx.label.package + "/"
    return "%s/%s" % (ctx.label.name, path[len(package):] if path.startswith(package) else path)

def _files_named_by(flags):
    """Returns the paths in `--flag=FILE` and `--flag FILE`, with one dash or two."""
    paths = []
    for flag, following in zip(flags, flags[1:] + [""]):
        name, equals, value = flag.partition("=")
        if name.startswith("-") and name.lstrip("-") in _FILE_FLAGS:
            path = value if equals else following
            paths.append(path[len("./"):] if path.startswith("./") else path)
    return paths

def _mlir_canonicalize_impl(ctx):
    flags = [ctx.expand_location(flag, ctx.attr.data) for flag in ctx.attr.flags]
    data = ctx.files.data + ctx.files.flag_files
    requirements = {"supports-multiplex-workers": "1", "supports-worker-cancellation": "1", "supports-workers": "1"}
    declared = [file.path for file in data]
    for path in _files_named_by(flags):
        if path not in declared:
            print("%s is not rebuilt when %s changes; add that file to `data`" % (ctx.label, path))

            # An output that may be stale must not reach other builds.
            requirements["no-cache"] = "1"

    modules = []
    traces = []
    for source in ctx.files.srcs:
        name = _output_name(ctx, source)
        outputs = [ctx.actions.declare_file(name)]
        modules.append(outputs[0])

        # A worker gets what is in this file with each request, and the rest when it starts.
        arguments = ctx.actions.args().use_param_file("@%s", use_always = True).set_param_file_format("multiline")
        arguments.add_all(flags).add("-o", outputs[0])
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
            inputs = [source] + data,
            tools = [ctx.file._canond],
            outputs = outputs,
            mnemonic = "MlirCanonicalize",
            progress_message = "Canonicalizing %s" % source.short_path,
            execution_requirements = requirements,
        )
    return [
        DefaultInfo(files = depset(modules), runfiles = ctx.runfiles(modules)),
        OutputGroupInfo(traces = depset(traces)),
    ]

_mlir_canonicalize = rule(
    _mlir_canonicalize_impl,
    attrs = {
        "srcs": attr.label_list(allow_files = True, mandatory = True),
        "flags": attr.string_list(),
        "data": attr.label_list(allow_files = True),
        "flag_files": attr.label_list(allow_files = True),
        "trace": attr.bool(),
        "_canon": attr.label(default = "@canon_programs//:canon", allow_single_file = True, cfg = "exec"),
        "_canond": attr.label(default = "@canon_programs//:canond", allow_single_file = True, cfg = "exec"),
    },
)

def _files_in_package(paths):
    """Returns the package's source files among `paths`, which are relative to the execution root."""
    repository = native.repository_name().lstrip("@")
    prefix = "".join([part + "/" for part in [repository and "external/" + repository, native.package_name()] if part])
    names = [path[len(prefix):] for path in paths if path.startswith(prefix)]

    # A glob finds only files that exist and belong to this package, but it rejects or expands some names.
    return native.glob([
        name
        for name in names
        if not any([text in "/%s/" % name for text in ["//", "/./", "/../", "*", "?", "$(", ":"]])
    ], allow_empty = True)

def mlir_canonicalize(name, srcs, flags = None, **kwargs):
    """Canonicalizes each source, in an action of its own, into NAME/SOURCE.

    Args:
      name: the target to define.
      srcs: MLIR text or bytecode.
      flags: the flags of `canon opt`, by default --canonicalize. A source file of this package that they name becomes
        an input by itself.
      **kwargs: `data` lists the other files that the flags name, which they can do as $(location LABEL). With
        `trace = True`, the output group `traces` has NAME/SOURCE.trace.json. Common attributes are passed on.
    """
    if flags == None:
        flags = ["--canonicalize"]

    # A macro cannot look into a select().
    flag_files = _files_in_package(_files_named_by(flags)) if type(flags) == "list" else []
    _mlir_canonicalize(name = name, srcs = srcs, flags = flags, flag_files = flag_files, **kwargs)
