#include "client/cli/command_line.h"

#include <iostream>

#include "CLI/CLI.hpp"
#include "client/cli/arguments.h"
#include "client/cli/bazel_action.h"
#include "client/cli/command_table.h"
#include "client/cli/commands/batch.h"
#include "client/cli/commands/bisect.h"
#include "client/cli/commands/exit_status.h"
#include "client/cli/commands/opt.h"
#include "client/cli/commands/reduce.h"
#include "client/cli/commands/server_commands.h"
#include "client/cli/commands/shared_flags.h"
#include "client/cli/lsp/lsp.h"
#include "client/cli/opt_command_line.h"
#include "client/cli/trace_command_line.h"
#include "proto/transport/version.h"

namespace canon::cli {
namespace {

constexpr char kTestHelp[] =
    "A shell command that exits with 0 on good IR. It gets the IR on standard "
    "input, and its file as $1, in place of {}, or after a command of plain "
    "words";

void DefineBatchFlags(CLI::App& app, BatchFlags& flags) {
  app.add_option("INPUT", flags.inputs.arguments,
                 "A file, a folder of .mlir and .mlirbc files, or @LIST with "
                 "one such a line")
      ->required()
      ->take_all();
  app.add_option("--out-dir", flags.inputs.out_dir,
                 "Write here: FOLDER/x/y.mlir as x/y.mlir, and a file under "
                 "its own name")
      ->type_name("DIR");
  app.add_option("--root", flags.inputs.root,
                 "Mirror the inputs' paths below this folder instead")
      ->type_name("DIR");
  app.add_flag("--in-place", flags.in_place, "Rewrite the inputs");
  app.add_flag("--check", flags.check,
               "Write nothing; list the inputs that are not canonical, and "
               "exit with 1 if there are any");
  app.add_flag("--profile-patterns", flags.profile_patterns,
               "Report each pattern's attempts, successes and time, and each "
               "pass's time, over all inputs");
  app.add_option(
         "--streams", flags.streams,
         "How many streams to the server. Default: 4, or one for each address")
      ->check(CLI::Range(1, 256).description(""));
  DefineRequestFlags(app, flags.request);
}

void DefineLspFlags(CLI::App& app, LspFlags& flags) {
  app.add_option("VALUE", flags.request.operands,
                 "The value of a flag of mlir-opt. The editor sends the files")
      ->type_name("")
      ->take_all();
  DefineRequestFlags(app, flags.request);
  app.add_flag("--no-check-rewrites", flags.no_check_rewrites,
               "Do not look for miscompiles, as is otherwise done")
      ->excludes("--check-rewrites");
  app.add_flag("--stdio")->description(
      "Accepted for editors' sake; there is no other transport");
}

}  // namespace

int Main(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == "bazel-action") {
    return BazelAction({arguments.begin() + 1, arguments.end()});
  }
  CLI::App app("Canonicalizes MLIR through a warm canond server.", "canon");
  app.set_version_flag("--version", std::string("canon ") + kVersion);
  app.require_subcommand(0, 1);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);

  SharedFlags shared;
  Commands commands(shared, arguments);
  commands.DefineSharedFlags(app);

  OptFlags opt;
  commands.Define(
      app, "opt", "Canonicalize, with mlir-opt's flags",
      [&] { return Opt(shared, opt); },
      [&](CLI::App& command) { DefineOptFlags(command, opt); });

  BatchFlags batch;
  commands.Define(
      app, "batch", "Canonicalize many files",
      [&] { return BatchCommand(shared, batch); },
      [&](CLI::App& command) { DefineBatchFlags(command, batch); });

  TraceFlags trace;
  CLI::App& trace_command =
      *app.add_subcommand("trace", "Ask about stored runs");
  if (commands.IsMentioned("trace"))
    DefineTraceCommands(trace_command, commands, trace);

  std::string test_command;
  commands.Define(
      app, "bisect", "Find the step that makes a test fail",
      [&] { return Bisect(shared, opt.request, test_command); },
      [&](CLI::App& command) {
        command.add_option("--test", test_command, kTestHelp)
            ->type_name("COMMAND")
            ->required();
        DefineInput(command, opt.request);
        DefineRequestFlags(command, opt.request);
      });

  commands.Define(
      app, "reduce",
      "Shrink a file or a stored run that goes wrong to a small reproducer",
      [&] { return Reduce(shared, opt, test_command); },
      [&](CLI::App& command) {
        command
            .add_option("--test", test_command,
                        std::string("Keep this test's result, and not what "
                                    "goes wrong in the run. ") +
                            kTestHelp)
            ->type_name("COMMAND");
        DefineInput(command, opt.request);
        command.get_option("FILE")->description(
            "MLIR text or bytecode, or a run's id, or last. Default, and -: "
            "standard input");
        DefineRequestFlags(command, opt.request);
        command
            .add_option("-o,--o", opt.output,
                        "Where to write. Default, and -: standard output")
            ->type_name("FILE");
      });

  LspFlags lsp;
  commands.Define(
      app, "lsp", "Show fates, origins and faulty rewrites in an editor",
      [&] { return Lsp(shared, lsp); },
      [&](CLI::App& command) { DefineLspFlags(command, lsp); });

  std::vector<std::string> filter;
  commands.Define(
      app, "patterns", "List the canonicalization patterns",
      [&] { return Patterns(shared, filter); },
      [&](CLI::App& command) {
        command
            .add_option("FILTER", filter,
                        "A pattern's name, op:NAME or dialect:NAME")
            ->take_all();
      });
  commands.Define(app, "passes", "List the passes on offer",
                  [&] { return Passes(shared); });
  commands.Define(app, "status", "Describe the server",
                  [&] { return Status(shared); });
  commands.Define(app, "stop", "Stop the server", [&] { return Stop(shared); });

  const absl::StatusOr<bool> parsed = ParseArguments(app, arguments, std::cout);
  if (!parsed.ok()) return Finish(parsed.status());
  if (!*parsed) return 0;
  if (!commands.chosen) {
    std::cerr << app.help();
    return Finish(ExitStatus::kBadInput);
  }
  return Finish(commands.chosen());
}

}  // namespace canon::cli
