#include "server/export/json_filler.h"

#include <utility>

#include "core/ir/utf8.h"
#include "google/protobuf/wrappers.pb.h"
#include "proto/messages/json.h"

namespace canon {

JsonFiller::JsonFiller(const google::protobuf::Message& message,
                       llvm::raw_ostream& out)
    : out_(out), json_(ToJson(message)) {}

JsonFiller::JsonFiller(const google::protobuf::Message& message,
                       JsonFiller& outer)
    : out_(outer.out_),
      indentation_(outer.indentation_ + 2),
      json_(ToJson(message)) {
  rest_ = rest_.rtrim();
  Write(std::exchange(outer.has_items_, true) ? ",\n" : "\n");
}

JsonFiller::~JsonFiller() { Write(rest_); }

void JsonFiller::Write(llvm::StringRef text) {
  for (size_t end = 0; (end = text.find('\n') + 1) != 0;
       text = text.drop_front(end))
    (out_ << text.take_front(end)).indent(indentation_);
  out_ << text;
}

// The text begins with a line ending, which no string in JSON can hold.
void JsonFiller::CopyThrough(const std::string& text) {
  const size_t end = rest_.find(text) + text.size();
  Write(rest_.take_front(end));
  rest_ = rest_.drop_front(end);
}

void JsonFiller::FillText(llvm::StringRef field,
                          absl::FunctionRef<void(TextSink)> read) {
  CopyThrough("\n \"" + field.str() + "\": \"");
  const auto write = [this](llvm::StringRef text) {
    google::protobuf::StringValue value;
    value.set_value(ToUtf8(text));
    out_ << llvm::StringRef(ToJson(value)).rtrim().drop_front().drop_back();
  };
  // The last character waits, since the next piece may have more of it.
  std::string pending;
  read([&](llvm::StringRef piece) {
    if (piece.empty()) return;
    pending += piece;
    const llvm::StringRef whole =
        CutBetweenCharacters(pending, pending.size() - 1);
    write(whole);
    pending.erase(0, whole.size());
  });
  write(pending);
}

void JsonFiller::FillList(llvm::StringRef field,
                          absl::FunctionRef<void()> add_items) {
  CopyThrough("\n \"" + field.str() + "\": [");
  has_items_ = false;
  add_items();
  if (has_items_) Write("\n ");
}

void JsonFiller::AddItem(const google::protobuf::Message& item) {
  const JsonFiller whole(item, *this);
}

}  // namespace canon
