#include "client/cli/commands/resolve_flags.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/named_files.h"
#include "client/utf8.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

using Described = std::map<std::string, v1::Flag>;

std::string NameOf(const std::string& flag) {
  return flag.substr(0, flag.find('='));
}

// Returns the words that may be passes in the text of a pipeline.
std::set<std::string> PassesIn(absl::string_view pipeline) {
  std::set<std::string> words = absl::StrSplit(
      pipeline, absl::ByAnyChar("(){}, \t\r\n"), absl::SkipEmpty());
  std::erase_if(words, [](const std::string& word) {
    return word.find_first_of(".=") != std::string::npos;
  });
  return words;
}

absl::StatusOr<Described> Describe(const SharedFlags& shared,
                                   std::set<std::string> names) {
  // The commonest command needs no call.
  names.erase("canonicalize");
  Described described;
  if (names.empty()) return described;
  v1::DescribeFlagsRequest request;
  for (const std::string& name : names)
    request.add_names(MaskInvalidUtf8(name));
  const absl::StatusOr<v1::DescribeFlagsResponse> response = shared.WithClient(
      [&](const Client& client) { return client.DescribeFlags(request); });
  // An older server has only passes.
  if (absl::IsUnimplemented(response.status())) return described;
  CANON_RETURN_IF_ERROR(response.status());
  for (const v1::Flag& flag : response->flags()) described[flag.name()] = flag;
  return described;
}

// On its own, --verify-each=false must not cost a command our canonicalizer's
// options. Nor is it of any use unless there is another pass.
bool SuitsMlirsDriver(const RequestFlags& flags) {
  const std::string passes =
      flags.pass_pipeline.value_or(absl::StrJoin(flags.passes, ","));
  return !passes.empty() && passes != "canonicalize" &&
         flags.pdl_patterns.empty() &&
         !absl::StrContains(passes, "canonicalize=") &&
         !absl::StrContains(passes, "canonicalize{");
}

// Returns "NAME=VALUE" if an argument followed the flag, and else `name`.
std::string TakeValue(const std::string& name,
                      std::vector<std::string>& followed,
                      std::vector<std::string>& operands) {
  const auto entry = std::ranges::find(followed, name, NameOf);
  if (entry == followed.end()) return name;
  std::string joined = std::move(*entry);
  followed.erase(entry);
  if (const auto value =
          std::ranges::find(operands, joined.substr(name.size() + 1));
      value != operands.end())
    operands.erase(value);
  return joined;
}

}  // namespace

absl::StatusOr<std::optional<v1::Flag>> ResolveFlags(
    const SharedFlags& shared, RequestFlags& flags,
    std::vector<std::string>& operands) {
  const std::set<std::string> in_pipeline =
      PassesIn(flags.pass_pipeline.value_or(""));
  std::set<std::string> names = in_pipeline;
  for (const std::string& flag : flags.passes) names.insert(NameOf(flag));
  CANON_ASSIGN_OR_RETURN(Described described,
                         Describe(shared, std::move(names)));

  std::optional<v1::Flag> denied;
  // `text` has the flag's value, or the pass's options.
  const auto admit = [&](const v1::Flag& known, const std::string& text) {
    if (known.denied_reason().empty()) return;
    const std::vector<std::string> files = FilesReadBy(known.name(), text);
    if (files.empty()) denied = known;
    flags.files.insert(flags.files.end(), files.begin(), files.end());
  };
  for (const std::string& name : in_pipeline) {
    if (described[name].kind() == v1::FLAG_KIND_PASS)
      admit(described[name], *flags.pass_pipeline);
  }
  for (const std::string& flag : std::exchange(flags.passes, {})) {
    const std::string name = NameOf(flag);
    const v1::Flag& known = described[name];
    if (known.kind() != v1::FLAG_KIND_OPTION) {
      admit(known,
            flags.passes.emplace_back(flag == name + "=true" ? name : flag));
    } else {
      const bool is_followed = known.takes_value() && flag == name;
      admit(known,
            flags.options.emplace_back(
                "--" + (is_followed ? TakeValue(name, flags.followed, operands)
                                    : flag)));
    }
  }
  if (!flags.verify_each && (!flags.options.empty() || SuitsMlirsDriver(flags)))
    flags.options.emplace_back("--verify-each=false");
  return denied;
}

absl::StatusOr<std::optional<v1::Flag>> ResolveFlags(const SharedFlags& shared,
                                                     RequestFlags& flags) {
  CANON_ASSIGN_OR_RETURN(std::optional<v1::Flag> denied,
                         ResolveFlags(shared, flags, flags.operands));
  if (flags.operands.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there can be only one input, and not both '", flags.operands[0],
        "' and '", flags.operands[1], "' (see --help)"));
  }
  if (!flags.operands.empty()) flags.input = flags.operands.front();
  return denied;
}

absl::Status Refuse(const std::optional<v1::Flag>& denied) {
  if (!denied) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      denied->kind() == v1::FLAG_KIND_PASS ? "the pass '" : "the flag '--",
      denied->name(), "' is not available: ", denied->denied_reason()));
}

absl::Status RefuseWrittenFiles(const RequestFlags& flags) {
  for (const std::string& option : flags.options) {
    if (PathWrittenBy(option)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the flag '", NameOf(option),
                       "' writes a file, so only `canon opt` takes it"));
    }
  }
  return absl::OkStatus();
}

}  // namespace canon::cli
