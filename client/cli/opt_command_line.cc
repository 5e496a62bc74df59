#include "client/cli/opt_command_line.h"

#include "CLI/CLI.hpp"
#include "client/cli/arguments.h"
#include "client/cli/command_table.h"
#include "proto/transport/version.h"

namespace canon::cli {
namespace {

constexpr char kCanonicalizeHelp[] =
    R"(Canonicalize. Without a pass the input is only verified and printed.
--canonicalize="OPTION=VALUE ..." takes:
  max-iterations=N  max-num-rewrites=N  top-down=BOOL  test-convergence
  region-simplify=disabled|normal|aggressive
  enable-patterns=NAME,...  disable-patterns=NAME,...
  fold=BOOL  cse-constants=BOOL  cse-between-iterations  stop-after-step=K)";

// Defines a flag whose value is optional, and is therefore never taken from the
// next argument. Each use appends its value, or an empty string, to `values`.
CLI::Option* AddFlagWithValue(CLI::App& app, const std::string& name,
                              std::vector<std::string>& values,
                              const std::string& help) {
  return app.add_flag(name)->description(help)->each(
      [&values](const std::string& value) {
        values.push_back(value == "true" ? "" : value);
      });
}

}  // namespace

void DefineInput(CLI::App& app, RequestFlags& flags) {
  app.add_option("FILE", flags.operands,
                 "MLIR text or bytecode. Default, and -: standard input")
      ->type_name("")
      ->take_all();
}

void DefineRequestFlags(CLI::App& app, RequestFlags& flags) {
  app.add_flag("--canonicalize")->description(kCanonicalizeHelp);
  app.add_option(kPassFlag, flags.passes,
                 "Run a pass; usually written --NAME[=OPTIONS]. `canon passes` "
                 "lists them. Any other flag of mlir-opt is taken too, and "
                 "--help-hidden lists those")
      ->type_name("NAME[=OPTIONS]")
      ->allow_extra_args(false)
      ->take_all();
  app.add_option(kFollowedFlag, flags.followed)
      ->group("")
      ->allow_extra_args(false)
      ->take_all();
  app.add_option("--pass-pipeline,-p,--p", flags.pass_pipeline,
                 "Run these instead, such as "
                 "builtin.module(func.func(canonicalize,cse))")
      ->type_name("PIPELINE");
  app.add_option("--disable-patterns", flags.disabled_patterns,
                 "Leave out these patterns, and fold:OP, in every pass")
      ->type_name("NAME,...")
      ->allow_extra_args(false)
      ->take_all();
  app.add_option(
         "--stop-after-step", flags.stop_after_step,
         "Stop the pipeline after this step, and print the IR as it stands")
      ->type_name("K");
  app.add_option("--transform-script", flags.transform_scripts,
                 "Send this script along, for --transform-interpreter, which "
                 "runs first unless it is named")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->take_all();
  app.add_option("--pdl-patterns", flags.pdl_patterns,
                 "Canonicalize with these patterns too")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->take_all();
  AddFlagWithValue(app, "--verify-diagnostics", flags.verify_diagnostics,
                   "Check diagnostics against the input's expected-* comments; "
                   "=only-expected allows others");
  AddFlagWithValue(app, "--split-input-file", flags.split_markers,
                   "Treat each piece between lines of '// -----', or of "
                   "=MARKER, as a module");
  app.add_option("--output-split-marker", flags.output_split_marker,
                 "The line between their outputs");
  app.add_flag("--allow-unregistered-dialect", flags.allow_unregistered,
               "Accept ops of unknown dialects");
  app.add_flag("--emit-bytecode", flags.emit_bytecode, "Write bytecode");
  app.add_flag("--mlir-print-debuginfo", flags.print_debuginfo,
               "Print locations");
  app.add_flag("--mlir-print-local-scope", flags.print_local_scope,
               "Print without aliases");
  app.add_flag("--mlir-print-op-generic", flags.print_op_generic,
               "Print ops in the generic form");
  app.add_option("--mlir-elide-elementsattrs-if-larger", flags.elide_elements,
                 "Elide constants of more elements than this");
  app.add_option("--mlir-elide-resource-strings-if-larger",
                 flags.elide_resources,
                 "Elide resources of more characters than this");
  app.add_flag("--verify-each", flags.verify_each,
               "Verify the IR after each pass. Default: true");
  app.add_flag("--mlir-disable-threading", flags.disable_threading,
               "Accepted for mlir-opt's sake; threads change no result");
  app.add_flag("--strict", flags.strict,
               "Fail where a rewrite that crashes, hangs or builds invalid IR "
               "would be left out");
  AddFlagWithValue(app, "--check-rewrites", flags.check_rewrites,
                   "Check each step for a miscompile, and warn of one; =error "
                   "fails, and =skip leaves the step out");
  app.add_option("--timeout", flags.timeout,
                 "Give up after this long, such as 30s. Default: the server's")
      ->type_name("DURATION");
  app.add_option("--locations", flags.locations,
                 "mlir-opt's locations, or those of each op's origins, fused")
      ->check(CLI::IsMember({"upstream", "fused"}));
  app.add_flag("--no-trace", flags.no_trace,
               "Neither record nor store the run");
  app.add_flag("--no-cache", flags.no_cache, "Compute the answer anew");
  DefineLabelFlag(app, flags.labels,
                  "Store the run with this label; may be repeated");
}

void DefineOptFlags(CLI::App& app, OptFlags& flags) {
  DefineInput(app, flags.request);
  DefineRequestFlags(app, flags.request);
  app.add_option("-o,--o", flags.output,
                 "Where to write. Default, and -: standard output")
      ->type_name("FILE");
  app.add_option("--trace-out", flags.trace_out,
                 "Write the run's trace here too: as JSON, or as a page if the "
                 "name ends in .html")
      ->type_name("FILE");
  app.add_flag("--show-summary", flags.show_summary,
               "Report the run's id, steps, convergence and times");
  app.add_flag("--show-fusions", flags.show_fusions,
               "Report the ops that stand for several, or lost their location");
  AddFlagWithValue(
      app, "--show-steps", flags.show_steps,
      "Report the steps; =diff or =ir with what they did to the IR");
  app.add_flag("--profile-patterns", flags.profile_patterns,
               "Report each pattern's attempts, successes and time");
}

absl::StatusOr<bool> ParseOpt(const std::vector<std::string>& arguments,
                              SharedFlags& shared, OptFlags& flags,
                              std::ostream& help) {
  CLI::App app("Stands in for mlir-opt, through a warm canond server.",
               "canon-opt");
  app.set_version_flag("--version", std::string("canon-opt ") + kVersion);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  DefineOptFlags(app, flags);
  Commands(shared, arguments).DefineSharedFlags(app);
  return ParseArguments(app, arguments, help);
}

}  // namespace canon::cli
