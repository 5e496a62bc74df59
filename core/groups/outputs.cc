#include "core/groups/outputs.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include "core/ir/find.h"
#include "core/ir/lexing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace canon {
namespace {

constexpr llvm::StringLiteral kModuleEnd = "}\n\n";

// Calls `visit` for each word of `text` that could be the use of an alias.
template <typename Visit>
void ForEachAliasUse(llvm::StringRef text, Visit visit) {
  static constexpr CharSet kStarts("\"#!");
  while (!text.empty()) {
    const char* const start = text.begin();
    text = text.drop_front();
    if (!kStarts.Has(*start)) continue;
    if (*start == '"') {
      TakeStringBody(text);
      continue;
    }
    const size_t size = LeadingName(text, /*allows_dash=*/true).size();
    text = text.drop_front(size);
    if (!text.starts_with("<")) visit(llvm::StringRef(start, size + 1));
  }
}

// Gives each alias of one module its name, in order.
class AliasNames {
 public:
  std::string Next(llvm::StringRef stem) {
    const int number = counts_[stem]++;
    return stem.str() + (number == 0 ? "" : std::to_string(number));
  }

 private:
  llvm::StringMap<int> counts_;
};

void AppendRenamed(llvm::StringRef text,
                   const llvm::StringMap<std::string>& new_names,
                   std::string& output) {
  const char* copied = text.begin();
  ForEachAliasUse(new_names.empty() ? "" : text, [&](llvm::StringRef use) {
    const auto entry = new_names.find(use);
    if (entry == new_names.end()) return;
    output.append(std::exchange(copied, use.end()), use.begin());
    output += entry->second;
  });
  output.append(copied, text.end());
}

}  // namespace

std::optional<record::GroupOutput> SplitOutput(llvm::StringRef printed) {
  if (Find(printed, "distinct[") != llvm::StringRef::npos) return std::nullopt;
  record::GroupOutput output;
  AliasNames expected;
  llvm::StringSet<> names;
  while (printed.starts_with("#") || printed.starts_with("!")) {
    const auto [line, rest] = printed.split('\n');
    const auto [name, definition] = line.split(" = ");
    const llvm::StringRef stem = name.rtrim("0123456789");
    bool is_nested = false;
    ForEachAliasUse(definition, [&](llvm::StringRef use) {
      is_nested |= names.contains(use);
    });
    // An underscore parts the number from a stem that ends in a digit.
    if (is_nested || stem.ends_with("_") || name != expected.Next(stem))
      return std::nullopt;
    names.insert(name);
    record::GroupOutput::Alias& alias = *output.add_aliases();
    alias.set_stem(stem.str());
    alias.set_definition(definition.str());
    printed = rest;
  }
  auto [header, body] = printed.split('\n');
  if (!header.starts_with("module ") || !header.ends_with(" {") ||
      !body.consume_back(kModuleEnd) || !body.ends_with("\n"))
    return std::nullopt;
  output.set_header(header.str() + "\n");
  output.set_body(body.str());
  output.set_body_lines(body.count('\n'));
  return output;
}

JoinedOutput JoinOutputs(llvm::ArrayRef<const record::GroupOutput*> outputs) {
  // The sigil of a type sorts before that of an attribute, as MLIR wants.
  std::map<std::string, std::string> lines_by_stem;
  std::map<std::array<llvm::StringRef, 3>, std::string> names;
  AliasNames joined_names;
  std::vector<llvm::StringMap<std::string>> new_names(outputs.size());
  size_t bytes = 0;
  for (auto [output, renaming] : llvm::zip(outputs, new_names)) {
    AliasNames own_names;
    for (const auto& alias : output->aliases()) {
      std::string& name =
          names[{alias.stem(), alias.definition(), alias.structure()}];
      if (name.empty()) {
        name = joined_names.Next(alias.stem());
        lines_by_stem[alias.stem()] += name + " = " + alias.definition() + "\n";
      }
      if (const std::string own = own_names.Next(alias.stem()); own != name)
        renaming[own] = name;
    }
    bytes += output->body().size();
  }

  JoinedOutput joined = {.text = {},
                         .header_line = static_cast<int>(names.size()) + 1,
                         .line_offsets = {}};
  for (const std::string& lines : llvm::make_second_range(lines_by_stem))
    joined.text += lines;
  AppendRenamed(outputs.front()->header(), new_names.front(), joined.text);
  joined.text.reserve(joined.text.size() + bytes + kModuleEnd.size());
  int lines = joined.header_line;
  for (auto [output, renaming] : llvm::zip(outputs, new_names)) {
    joined.line_offsets.push_back(lines - output->aliases_size() - 1);
    lines += static_cast<int>(output->body_lines());
    AppendRenamed(output->body(), renaming, joined.text);
  }
  joined.text += kModuleEnd;
  return joined;
}

}  // namespace canon
