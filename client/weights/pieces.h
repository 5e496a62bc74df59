// A module as a list of pieces, most of which lie in other modules. So a module
// can be edited without copying its weights.
//
// It borrows those pieces, and is not thread-safe.

#ifndef CANON_CLIENT_WEIGHTS_PIECES_H_
#define CANON_CLIENT_WEIGHTS_PIECES_H_

#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <vector>
#include "absl/functional/function_ref.h"
#include "support/files.h"

namespace canon {

// These are the data of a tensor or a resource, as they stand in a module.
struct Blob {
  size_t size() const { return is_hex ? text.size() / 2 : text.size(); }
  Blob Slice(size_t start, size_t size) const;
  std::string ToBytes() const;

  // The case of a digit makes no difference. Both must be in the same form.
  bool operator==(const Blob& other) const;

  std::string_view text;
  bool is_hex = false;
};

// Returns the blob to put in the place of another, or else that one.
using BlobReplacer = absl::FunctionRef<Blob(const Blob&)>;

class Pieces {
 public:
  size_t size() const { return size_; }

  void Append(std::string_view text);
  void AppendCopy(std::string text);
  void Append(Pieces other);
  // Hexadecimal digits come out in upper case, as MLIR prints them.
  void Append(const Blob& blob, bool as_hex);

  // Passes on the text in small chunks, and stops once `sink` fails.
  bool Write(Sink sink) const;

 private:
  struct Piece {
    Blob blob;
    bool as_hex = false;
  };

  std::vector<Piece> pieces_;
  std::list<std::string> copies_;
  size_t size_ = 0;
};

}  // namespace canon

#endif  // CANON_CLIENT_WEIGHTS_PIECES_H_
