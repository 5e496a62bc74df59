#include "client/cli/command_line.h"

#include <algorithm>
#include <functional>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "base/version.h"
#include "client/cli/exit_status.h"
#include "client/cli/opt.h"
#include "client/cli/server_commands.h"
#include "client/cli/shared_flags.h"

namespace canon::cli {
namespace {

constexpr char kCanonicalizeHelp[] =
    R"(Canonicalize. Without it the input is only verified and printed.
--canonicalize="OPTION=VALUE ..." takes:
  max-iterations=N  max-num-rewrites=N  top-down=BOOL  test-convergence
  region-simplify=disabled|normal|aggressive
  enable-patterns=NAME,...  disable-patterns=NAME,...
  fold=BOOL  cse-constants=BOOL  cse-between-iterations  stop-after-step=K)";

constexpr char kFooter[] =
    "Exit status: 0 done; 1 the input or options are wrong; 2 the server is\n"
    "unreachable, refused the work or ran out of time.";

// Rewrites mlir-opt's spellings into CLI11's: `-flag` and `-o=FILE`.
void NormalizeDashes(std::vector<std::string>& arguments) {
  bool is_output_path = false;
  for (std::string& argument : arguments) {
    if (argument == "--") return;
    if (!is_output_path && argument.size() > 2 && argument[0] == '-' &&
        absl::ascii_isalpha(argument[1])) {
      argument.insert(0, "-");
    }
    is_output_path = argument == "-o" || argument == "--o";
  }
}

// A flag whose value is optional, and so never the next argument. Each use adds
// its value to `values`, or an empty string.
CLI::Option* AddFlagWithValue(CLI::App& app, const std::string& name,
                              std::vector<std::string>& values,
                              const std::string& help) {
  return app.add_flag(name)->description(help)->each(
      [&values](const std::string& value) {
        values.push_back(value == "true" ? "" : value);
      });
}

void DefineOptFlags(CLI::App& app, OptFlags& flags) {
  app.add_option("FILE", flags.input,
                 "MLIR text or bytecode. Default, and -: standard input");
  app.add_option("-o,--o", flags.output,
                 "Where to write. Default, and -: standard output")
      ->type_name("FILE");
  AddFlagWithValue(app, "--canonicalize", flags.canonicalize,
                   kCanonicalizeHelp);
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
  app.add_flag("--mlir-disable-threading")
      ->description("Accepted for mlir-opt's sake; a module takes one thread");
  app.add_option("--timeout", flags.timeout,
                 "Give up after this long, such as 30s. Default: the server's")
      ->type_name("DURATION");
  app.add_flag("--show-summary", flags.show_summary,
               "Report steps, convergence and times on standard error");
}

}  // namespace

int Main(std::vector<std::string> arguments) {
  CLI::App app("Canonicalizes MLIR through a warm canond server.", "canon");
  app.set_version_flag("--version", std::string("canon ") + kVersion);
  app.footer(kFooter);
  app.require_subcommand(0, 1);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);

  SharedFlags shared;
  const auto define_shared_flags = [&shared](CLI::App& command) {
    command
        .add_option("--server", shared.server,
                    "unix:PATH or HOST:PORT. Default: $CANON_SERVER, or else "
                    "a per-user server that starts itself")
        ->type_name("ADDRESS");
    command.add_option("--format", shared.format, "How to report")
        ->check(CLI::IsMember({"text", "json"}));
  };
  define_shared_flags(app);

  std::function<Result()> chosen;
  const auto define_command = [&](const std::string& name,
                                  const std::string& help,
                                  const std::function<Result()>& run) {
    CLI::App* command = app.add_subcommand(name, help);
    command->callback([&chosen, run] { chosen = run; });
    define_shared_flags(*command);
    return command;
  };

  OptFlags opt;
  DefineOptFlags(*define_command("opt", "Do what mlir-opt does",
                                 [&] { return Opt(shared, opt); }),
                 opt);
  std::vector<std::string> filter;
  define_command("patterns", "List the canonicalization patterns",
                 [&] { return Patterns(shared, filter); })
      ->add_option("FILTER", filter,
                   "A pattern's name, op:NAME or dialect:NAME")
      ->take_all();
  define_command("status", "Describe the server",
                 [&] { return Status(shared); });
  define_command("stop", "Stop the server", [&] { return Stop(shared); });

  NormalizeDashes(arguments);
  std::ranges::reverse(arguments);  // CLI11 reads a vector from its end.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return Finish(absl::InvalidArgumentError(std::string(error.what()) +
                                             " (see --help)"));
  }
  if (!chosen) {
    std::cerr << app.help();
    return Finish(ExitStatus::kBadInput);
  }
  return Finish(chosen());
}

}  // namespace canon::cli
