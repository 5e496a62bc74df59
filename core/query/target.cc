#include "core/query/target.h"

#include <algorithm>

#include "core/trace/step_names.h"
#include "llvm/ADT/StringRef.h"

namespace canon {
namespace {

// Removes a final ":NUMBER" from `text`, or all of it if it is a number.
std::optional<uint32_t> TakeNumber(llvm::StringRef& text) {
  const size_t colon = text.rfind(':');
  uint32_t number = 0;
  if (text.substr(colon + 1).getAsInteger(10, number)) return std::nullopt;
  text = colon == llvm::StringRef::npos ? "" : text.take_front(colon);
  return number;
}

}  // namespace

Target::Target(const std::string& text) : text_(text) {
  llvm::StringRef rest = text;
  line_ = TakeNumber(rest);
  if (const std::optional<uint32_t> earlier = TakeNumber(rest)) {
    column_ = line_;
    line_ = earlier;
  }
  rest.consume_front("./");
  file_ = rest.str();
}

bool Target::IsAt(const std::string& file, uint32_t line,
                  uint32_t column) const {
  return line_ == line && column_.value_or(column) == column &&
         (file_.empty() || file == file_ || file.ends_with("/" + file_));
}

bool Target::Matches(const record::Run& run, const record::Op& op) const {
  if (!op.is_input() || op.input().implicit()) return false;
  if (IsAt(run.info().input_name(), op.input().line(), op.input().column())) {
    return true;
  }
  return std::ranges::any_of(op.places(), [&](const record::Place& place) {
    return (place.name() != 0 && StringAt(run, place.name()) == text_) ||
           (!file_.empty() && IsAt(StringAt(run, place.file_name()),
                                   place.line(), place.column()));
  });
}

}  // namespace canon
