#include "proto/messages/pass_options.h"

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "proto/messages/checks.h"
#include "support/status_macros.h"

namespace canon {
namespace {

using ::google::protobuf::FieldDescriptor;

constexpr absl::string_view kOpeners = "{\"'(<";
constexpr absl::string_view kClosers = "}\"')>";
constexpr absl::string_view kWrappers = "{\"'";

absl::Status Problem(const std::string& what) {
  return absl::InvalidArgumentError("--canonicalize: " + what);
}

// Returns the offset past the first character of `text`, or past the bracketed
// or quoted group that it opens. That is npos if the group never closes.
size_t SkipGroup(absl::string_view text) {
  std::string awaited;
  size_t at = 0;
  do {
    if (at == text.size()) return absl::string_view::npos;
    const char c = text[at++];
    const bool quoted = awaited.ends_with('"') || awaited.ends_with('\'');
    if (awaited.ends_with(c)) {
      awaited.pop_back();
    } else if (!quoted && absl::StrContains(kOpeners, c)) {
      awaited += kClosers[kOpeners.find(c)];
    }
  } while (!awaited.empty());
  return at;
}

// Cuts at each of `separators` outside a group, and drops empty parts.
absl::StatusOr<std::vector<absl::string_view>> Split(
    absl::string_view text, absl::string_view separators) {
  std::vector<absl::string_view> parts;
  while (!text.empty()) {
    size_t end = 0;
    while (end < text.size() && !absl::StrContains(separators, text[end])) {
      const size_t length = SkipGroup(text.substr(end));
      if (length == absl::string_view::npos) {
        return Problem(absl::StrCat("a bracket or quote is not closed in ",
                                    text.substr(end)));
      }
      end += length;
    }
    if (end > 0) parts.push_back(text.substr(0, end));
    text = absl::ClippedSubstr(text, end + 1);
  }
  return parts;
}

// Removes braces or quotes that enclose all of `value`.
absl::string_view Unwrap(absl::string_view value) {
  value = absl::StripAsciiWhitespace(value);
  if (value.empty() || !absl::StrContains(kWrappers, value.front()) ||
      SkipGroup(value) != value.size()) {
    return value;
  }
  return absl::StripAsciiWhitespace(value.substr(1, value.size() - 2));
}

std::string OptionName(const FieldDescriptor& field) {
  return absl::StrReplaceAll(field.name(), {{"_", "-"}});
}

absl::StatusOr<const FieldDescriptor*> FindOption(absl::string_view name) {
  const google::protobuf::Descriptor& config = *v1::Config::descriptor();
  std::vector<std::string> names;
  for (int i = 0; i < config.field_count(); ++i) {
    names.push_back(OptionName(*config.field(i)));
    if (names.back() == name) return config.field(i);
  }
  return Problem(absl::StrCat("there is no option '", name,
                              "'; the options are ", absl::StrJoin(names, ", "),
                              ", with spaces between them"));
}

absl::Status Set(const FieldDescriptor& field, const std::string& value,
                 v1::Config& config) {
  const google::protobuf::Reflection& fields = *v1::Config::GetReflection();
  const auto expected = [&](const char* what) {
    return Problem(absl::StrCat(OptionName(field), " takes ", what, ", not '",
                                value, "'"));
  };
  if (field.is_repeated()) {
    // To mlir-opt an empty name stands for every unnamed pattern.
    if (value.starts_with(',') || absl::StrContains(value, ",,")) {
      return expected("names, none of them empty");
    }
    CANON_ASSIGN_OR_RETURN(const auto items, Split(value, ","));
    for (const absl::string_view item : items) {
      fields.AddString(&config, &field, std::string(Unwrap(item)));
    }
  } else if (field.type() == FieldDescriptor::TYPE_BOOL) {
    bool flag = true;
    if (!value.empty() && !absl::SimpleAtob(value, &flag)) {
      return expected("true or false");
    }
    fields.SetBool(&config, &field, flag);
  } else if (field.type() == FieldDescriptor::TYPE_INT64) {
    // The base is 0, since mlir-opt reads 0x10 and 010 as C does.
    char* end = nullptr;
    errno = 0;
    const int64_t number = std::strtoll(value.c_str(), &end, /*base=*/0);
    if (value.empty() || *end != '\0' || errno != 0) {
      return expected("a whole number");
    }
    fields.SetInt64(&config, &field, number);
  } else if (field.number() == v1::Config::kCheckRewritesFieldNumber) {
    const std::optional<v1::CheckRewrites> mode = ParseCheckRewrites(value);
    if (!mode) return expected("warn, error or skip");
    config.set_check_rewrites(*mode);
  } else {
    v1::RegionSimplify level = v1::REGION_SIMPLIFY_UNSPECIFIED;
    v1::RegionSimplify_Parse("REGION_SIMPLIFY_" + absl::AsciiStrToUpper(value),
                             &level);
    if (level == v1::REGION_SIMPLIFY_UNSPECIFIED) {
      return expected("disabled, normal or aggressive");
    }
    config.set_region_simplify(level);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Config> ParsePassOptions(absl::string_view text) {
  v1::Config config;
  CANON_ASSIGN_OR_RETURN(const auto options, Split(text, " \t\n"));
  for (const absl::string_view option : options) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(option, absl::MaxSplits('=', 1));
    CANON_ASSIGN_OR_RETURN(const FieldDescriptor* field,
                           FindOption(parts.first));
    CANON_RETURN_IF_ERROR(
        Set(*field, std::string(Unwrap(parts.second)), config));
  }
  return config;
}

}  // namespace canon
