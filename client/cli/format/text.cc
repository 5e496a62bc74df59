#include "client/cli/format/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace canon::cli {

std::string Printable(absl::string_view text) {
  std::string printable(text);
  std::ranges::replace_if(
      printable,
      [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; },
      '?');
  return printable;
}

std::string Count(int64_t number, absl::string_view noun) {
  return absl::StrCat(number, " ", noun, number == 1 ? "" : "s");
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
      std::ranges::replace(line, '\n', '?');
      line.append(widths[column] - row[column].size() + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    table += line + "\n";
  }
  return table;
}

}  // namespace canon::cli
