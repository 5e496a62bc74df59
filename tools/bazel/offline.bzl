"""Local stand-ins for the repositories that Bazel 4 to 7 download for their own use."""

def _native_rules(*rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (rule, rule) for rule in rules])

_REPOSITORIES = {
    "bazel_skylib": {
        "BUILD": "",
        "bzl_library.bzl": "def bzl_library(**kwargs):\n    pass\n",
    },
    "remote_coverage_tools": {
        "BUILD": "\n".join([
            "filegroup(name = %r, srcs = ['none.sh'], visibility = ['//visibility:public'])" % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
        "none.sh": "#!/bin/sh\necho 'bazel coverage is not available offline' >&2\nexit 1\n",
    },
    "rules_cc": {
        "cc/BUILD": "",
        "cc/defs.bzl": _native_rules("cc_binary", "cc_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"),
    },
    "rules_java": {
        "java/BUILD": "",
        "java/defs.bzl": _native_rules("java_binary", "java_import", "java_runtime", "java_toolchain"),
    },
    "rules_python": {
        "python/BUILD": "",
        "python/defs.bzl": _native_rules("py_binary", "py_library", "py_test"),
    },
}

def _files_repository_impl(ctx):
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

_files_repository = repository_rule(_files_repository_impl, attrs = {"files": attr.string_dict()})

def offline_repositories():
    """Declares the stand-ins, so that a build needs no network."""
    for name, files in _REPOSITORIES.items():
        _files_repository(name = name, files = files)
