#include "client/cli/reduce/reproducer.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/format/text.h"
#include "client/cli/reduce/pass_list.h"
#include "proto/messages/arguments.h"
#include "proto/messages/enum_words.h"

namespace canon::cli {
namespace {

// The RUN line goes through lit, and then through a shell.
std::string Quoted(const std::string& argument) {
  const std::string word =
      absl::StrReplaceAll(argument, {{"%", "%%"}, {"\n", " "}, {"\r", " "}});
  const bool is_plain = std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_=.,:/+", c);
  });
  return is_plain ? word
                  : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

bool NeedsCanon(const v1::Config& config) {
  return config.has_fold() || config.has_cse_constants() ||
         config.cse_between_iterations();
}

std::string CanonicalizerOptions(const v1::Config& config) {
  std::vector<std::string> options;
  if (config.has_max_iterations())
    options.push_back(absl::StrCat("max-iterations=", config.max_iterations()));
  if (config.has_max_num_rewrites())
    options.push_back(
        absl::StrCat("max-num-rewrites=", config.max_num_rewrites()));
  if (config.has_top_down())
    options.emplace_back(config.top_down() ? "top-down=true"
                                           : "top-down=false");
  if (config.region_simplify() != v1::REGION_SIMPLIFY_UNSPECIFIED)
    options.push_back("region-simplify=" + ToWord(config.region_simplify()));
  if (config.test_convergence()) options.emplace_back("test-convergence");
  if (config.has_fold())
    options.emplace_back(config.fold() ? "fold=true" : "fold=false");
  if (config.has_cse_constants())
    options.emplace_back(config.cse_constants() ? "cse-constants=true"
                                                : "cse-constants=false");
  if (config.cse_between_iterations())
    options.emplace_back("cse-between-iterations");
  if (!config.enable_patterns().empty())
    options.push_back("enable-patterns=" +
                      absl::StrJoin(config.enable_patterns(), ","));
  if (!config.disable_patterns().empty())
    options.push_back("disable-patterns=" +
                      absl::StrJoin(config.disable_patterns(), ","));
  return absl::StrJoin(options, " ");
}

std::vector<std::string> PassArguments(const v1::CanonicalizeRequest& request) {
  if (request.pass_pipeline().empty()) {
    if (request.config().has_max_iterations() &&
        request.config().max_iterations() == 0)
      return {};
    const std::string options = CanonicalizerOptions(request.config());
    return {options.empty() ? "--canonicalize" : "--canonicalize=" + options};
  }
  const PassList passes = SplitPipeline(request.pass_pipeline());
  if (std::ranges::any_of(
          passes, [](const ListedPass& each) { return !each.anchors.empty(); }))
    return {"--pass-pipeline=" + JoinPipeline(passes)};
  std::vector<std::string> arguments;
  for (const ListedPass& pass : passes) {
    const size_t brace = pass.text.find('{');
    arguments.push_back(
        "--" + pass.text.substr(0, brace) +
        (brace == std::string::npos
             ? ""
             : "=" +
                   pass.text.substr(brace + 1, pass.text.size() - brace - 2)));
  }
  return arguments;
}

}  // namespace

std::string FormatReproducer(const Reduced& reduced) {
  const v1::CanonicalizeRequest& request = reduced.request;
  std::vector<std::string> arguments = PassArguments(request);
  std::ranges::copy(ToArguments(request), std::back_inserter(arguments));
  // Only canon takes these.
  const size_t shared = arguments.size();
  for (const v1::Attachment& each : request.pdl_patterns())
    arguments.push_back("--pdl-patterns=" + each.name());
  for (const v1::Attachment& each : request.transform_scripts())
    arguments.push_back("--transform-script=" + each.name());
  std::string text = arguments.size() > shared || NeedsCanon(request.config())
                         ? "// RUN: canon opt %s"
                         : "// RUN: mlir-opt %s";
  for (const std::string& argument : arguments)
    absl::StrAppend(&text, " ", Quoted(argument));
  text += "\n\n";
  for (const std::string& line : reduced.symptom.description)
    absl::StrAppend(
        &text, "// ",
        absl::StrReplaceAll(Printable(line), {{"\n", " "}, {"\r", " "}}), "\n");
  return absl::StrCat(text, absl::StripTrailingAsciiWhitespace(request.input()),
                      "\n");
}

}  // namespace canon::cli
