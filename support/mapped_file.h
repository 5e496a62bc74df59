// A regular file, read through a mapping. It is thread-safe.

#ifndef CANON_SUPPORT_MAPPED_FILE_H_
#define CANON_SUPPORT_MAPPED_FILE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace canon {

class MappedFile {
 public:
  // Returns null unless the file has `min_bytes` or more and can be mapped. The
  // path "-" is standard input, which must be at its start.
  static std::unique_ptr<MappedFile> Open(const std::string& path,
                                          size_t min_bytes);

  explicit MappedFile(std::string_view contents) : contents_(contents) {}
  ~MappedFile();

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view contents() const { return contents_; }

  // Gives back the memory of the pages that were read. They stay readable.
  void Release() const;

 private:
  const std::string_view contents_;
};

}  // namespace canon

#endif  // CANON_SUPPORT_MAPPED_FILE_H_
