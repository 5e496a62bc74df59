workspace(name = "canon")

load("//tools/bazel:offline.bzl", "offline_repositories")
load("//tools/bazel:system_libs.bzl", "system_libs")

offline_repositories()

system_libs(name = "system")
