#include "client/cli/arguments.h"

#include <algorithm>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"

namespace canon::cli {
namespace {

constexpr char kFooter[] =
    "Exit status: 0 done; 1 the input or options are wrong; 2 the server is\n"
    "unreachable, refused the work or ran out of time.";

bool IsPass(const CLI::App& command, const std::string& flag) {
  return command.get_option_no_throw(kPassFlag) != nullptr &&
         flag.starts_with("--") && flag != "--" &&
         !flag.starts_with("--mlir-") &&
         (flag == "--canonicalize" ||
          command.get_option_no_throw(flag) == nullptr);
}

// Rewrites the spellings that mlir-opt accepts and CLI11 does not: a pass as a
// flag, `-flag` with one dash, `-o=FILE`, and `--flag=`, after which CLI11
// would take the next argument for the value.
std::vector<std::string> TranslateArguments(
    const CLI::App& app, const std::vector<std::string>& arguments) {
  std::vector<std::string> translated;
  const CLI::App* command = &app;
  bool flags_ended = false;
  bool is_value = false;
  for (std::string argument : arguments) {
    if (std::exchange(is_value, false) || flags_ended) {
      translated.push_back(argument);
      continue;
    }
    flags_ended = argument == "--";
    for (const CLI::App* inner : command->get_subcommands({})) {
      if (inner->check_name(argument)) command = inner;
    }
    if (!argument.starts_with('-')) {
      translated.push_back(argument);
      continue;
    }
    if (argument.size() > 2 && absl::ascii_isalpha(argument[1]))
      argument.insert(0, "-");
    const std::string flag = argument.substr(0, argument.find('='));
    if (IsPass(*command, flag)) {
      if (argument == flag + "=true") argument = flag;
      translated.insert(translated.end(), {kPassFlag, argument.substr(2)});
      continue;
    }
    const CLI::Option* option = command->get_option_no_throw(flag);
    const bool takes_value =
        option != nullptr && option->get_expected_min() > 0;
    const bool is_empty = argument == flag + "=";
    translated.push_back(is_empty ? flag : argument);
    if (is_empty && takes_value) translated.emplace_back();
    is_value = takes_value && argument == flag;
  }
  return translated;
}

}  // namespace

absl::StatusOr<bool> ParseArguments(CLI::App& app,
                                    const std::vector<std::string>& arguments,
                                    std::ostream& help) {
  app.footer(kFooter);
  std::vector<std::string> translated = TranslateArguments(app, arguments);
  std::ranges::reverse(translated);  // CLI11 reads a vector from its end.
  try {
    app.parse(translated);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version, help);
    return false;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(std::string(error.what()) +
                                      " (see --help)");
  }
  return true;
}

}  // namespace canon::cli
