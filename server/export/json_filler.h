// Writes a message as JSON, with contents for some of its empty fields that
// come bit by bit. The bytes are those of ToJson on the whole message.
//
// It is not thread-safe.

#ifndef CANON_SERVER_EXPORT_JSON_FILLER_H_
#define CANON_SERVER_EXPORT_JSON_FILLER_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "google/protobuf/message.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {

class JsonFiller {
 public:
  JsonFiller(const google::protobuf::Message& message, llvm::raw_ostream& out);

  // Begins an item of `outer`'s list.
  JsonFiller(const google::protobuf::Message& message, JsonFiller& outer);

  // Writes the rest of the message.
  ~JsonFiller();

  // Fields must be filled in their order. `field` is the name in JSON. The text
  // may be cut anywhere, and need not be UTF-8.
  using TextSink = absl::FunctionRef<void(llvm::StringRef)>;
  void FillText(llvm::StringRef field, absl::FunctionRef<void(TextSink)> read);

  // `add_items` calls AddItem, or makes a filler for an item.
  void FillList(llvm::StringRef field, absl::FunctionRef<void()> add_items);
  void AddItem(const google::protobuf::Message& item);

 private:
  void CopyThrough(const std::string& text);
  void Write(llvm::StringRef text);

  llvm::raw_ostream& out_;
  const size_t indentation_ = 0;
  const std::string json_;
  llvm::StringRef rest_ = json_;
  bool has_items_ = false;
};

}  // namespace canon

#endif  // CANON_SERVER_EXPORT_JSON_FILLER_H_
