// Goes through the fields of a compressed message one at a time, so that the
// message is never in memory as a whole. It is not thread-safe.

#ifndef CANON_CORE_INDEX_FIELD_SCANNER_H_
#define CANON_CORE_INDEX_FIELD_SCANNER_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message_lite.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

class FieldScanner {
 public:
  // It is called with the number of each field that is a message or bytes. It
  // may read the field with one of the methods below, and returns whether the
  // field is dealt with.
  using OnField = absl::FunctionRef<bool(int number, FieldScanner& field)>;

  // Each piece of ReadPieces has this size, but for the last.
  static constexpr size_t kPieceBytes = size_t{64} << 10;

  // The fields that are not dealt with are merged into `rest`, unless that is
  // null. Returns false if `blob` is damaged.
  static bool Scan(absl::string_view blob, google::protobuf::MessageLite* rest,
                   OnField on_field);

  // Does the same for the field, which must be a message.
  void ReadFields(google::protobuf::MessageLite* rest, OnField on_field);

  // Returns false if the field is damaged.
  bool Read(google::protobuf::MessageLite& message);

  void ReadPieces(absl::FunctionRef<void(llvm::StringRef)> on_piece);

 private:
  explicit FieldScanner(google::protobuf::io::CodedInputStream& input)
      : input_(input) {}

  google::protobuf::io::CodedInputStream& input_;
  std::string buffer_;
  bool is_intact_ = true;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_FIELD_SCANNER_H_
