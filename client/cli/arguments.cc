#include "client/cli/arguments.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/response_file.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

constexpr char kFooter[] =
    "Exit status: 0 done; 1 the input or options are wrong; 2 the server is\n"
    "unreachable, refused the work or ran out of time.";

bool IsPass(const CLI::App& command, const std::string& flag) {
  return command.get_option_no_throw(kPassFlag) != nullptr &&
         flag.starts_with("--") && flag != "--" &&
         (flag == "--canonicalize" ||
          command.get_option_no_throw(flag) == nullptr);
}

// This ends a response file that names itself.
constexpr int kMaxResponseFiles = 1000;

// Replaces the first of `arguments` with the contents of the file that it names
// as @FILE. Like LLVM, it takes the name of a missing file for a plain
// argument.
absl::StatusOr<bool> ExpandResponseFile(std::deque<std::string>& arguments) {
  if (!arguments.front().starts_with('@')) return false;
  const std::string path = arguments.front().substr(1);
  if (access(path.c_str(), F_OK) != 0) return false;
  CANON_ASSIGN_OR_RETURN(const std::string text, ReadInput(path));
  if (text.find('\0') != std::string::npos)
    return absl::InvalidArgumentError("the response file '" + path +
                                      "' is not UTF-8 text; save it as that");
  const std::vector<std::string> words = SplitResponseFile(text);
  arguments.pop_front();
  arguments.insert(arguments.begin(), words.begin(), words.end());
  return true;
}

// Rewrites the spellings that mlir-opt accepts and CLI11 does not: `@FILE`, a
// pass as a flag, `-flag` with one dash, `-o=FILE`, and `--flag=`, after which
// CLI11 would take the next argument for the value.
absl::StatusOr<std::vector<std::string>> TranslateArguments(
    const CLI::App& app, const std::vector<std::string>& arguments) {
  std::vector<std::string> translated;
  const CLI::App* command = &app;
  bool flags_ended = false;
  bool is_value = false;
  int response_files = 0;
  std::string
      bare_flag;  // It is the previous argument, if that may lack a value.
  for (std::deque rest(arguments.begin(), arguments.end()); !rest.empty();) {
    // A batch has no FILE, and there @FILE lists the inputs.
    if (!flags_ended && command->get_option_no_throw("FILE") != nullptr) {
      CANON_ASSIGN_OR_RETURN(const bool is_expanded, ExpandResponseFile(rest));
      if (is_expanded && ++response_files > kMaxResponseFiles)
        return absl::InvalidArgumentError("a response file names itself");
      if (is_expanded) continue;
    }
    std::string argument = std::move(rest.front());
    rest.pop_front();
    const std::string previous = std::exchange(bare_flag, {});
    if (std::exchange(is_value, false) || flags_ended) {
      translated.push_back(argument);
      continue;
    }
    flags_ended = argument == "--";
    for (const CLI::App* inner : command->get_subcommands({})) {
      if (inner->check_name(argument)) command = inner;
    }
    if (!argument.starts_with('-') || argument == "-" ||
        absl::ascii_isdigit(argument[1])) {
      if (!previous.empty())
        translated.insert(
            translated.end(),
            {kFollowedFlag, absl::StrCat(previous, "=", argument)});
      translated.push_back(argument);
      continue;
    }
    if (argument.size() > 2 && absl::ascii_isalpha(argument[1]))
      argument.insert(0, "-");
    const std::string flag = argument.substr(0, argument.find('='));
    if (IsPass(*command, flag)) {
      if (argument == flag) bare_flag = flag.substr(2);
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
  CANON_ASSIGN_OR_RETURN(std::vector<std::string> translated,
                         TranslateArguments(app, arguments));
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
