#include "client/cli/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "google/protobuf/stubs/common.h"
#include "google/protobuf/util/json_util.h"

namespace canon::cli {

std::string Printable(absl::string_view text) {
  std::string printable(text);
  std::ranges::replace_if(
      printable,
      [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; },
      '?');
  return printable;
}

std::string ToUtf8(std::string text) {
  google::protobuf::internal::UTF8CoerceToStructurallyValid(std::string(text),
                                                            text.data(), '?');
  return text;
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only a message with an Any in it can fail.
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string Table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      line += Printable(row[column]);
      line.append(widths[column] - row[column].size() + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    table += line + "\n";
  }
  return table;
}

}  // namespace canon::cli
