"""Finds the programs for MODULE.bazel. It is apart from defs.bzl, which Bazel 4 must be able to load."""

load(":defs.bzl", "canon_programs")

def _canon_impl(ctx):
    # A path holds for one machine only, so a dependency has no say in it.
    paths = [tag.path for module in ctx.modules if module.is_root for tag in module.tags.programs]
    if len(paths) > 1:
        fail("a build has one canon and one canond, but canon.programs() is called %d times" % len(paths))
    canon_programs(name = "canon_programs", path = paths[0] if paths else "")

canon = module_extension(
    _canon_impl,
    doc = "Makes canon and canond inputs of the build. Without `programs`, they come from $CANON_BIN, else $PATH.",
    tag_classes = {
        "programs": tag_class(attrs = {
            "path": attr.string(mandatory = True, doc = "The absolute path of their folder."),
        }),
    },
)
