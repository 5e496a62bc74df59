#include "core/hooks/memory_files.h"

#include <system_error>
#include <utility>

#include "core/hooks/define_hook.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

namespace canon {

// A ToolOutputFile takes no other kind of stream.
class MemoryFiles::Stream final : public llvm::raw_fd_ostream {
 public:
  Stream()
      : raw_fd_ostream(/*fd=*/-1, /*shouldClose=*/false, /*unbuffered=*/true) {}

  std::string& contents() { return contents_; }

 private:
  void write_impl(const char* bytes, size_t size) override {
    contents_.append(bytes, size);
  }
  uint64_t current_pos() const override { return contents_.size(); }

  std::string contents_;
};

namespace {

MemoryFiles* memory_files = nullptr;

// An explicit instantiation may name a private member.
llvm::raw_fd_ostream*& StreamOf(llvm::ToolOutputFile& file);
template <auto kMember>
struct StreamAccess {
  friend llvm::raw_fd_ostream*& StreamOf(llvm::ToolOutputFile& file) {
    return file.*kMember;
  }
};
template struct StreamAccess<&llvm::ToolOutputFile::OS>;

}  // namespace

MemoryFiles::MemoryFiles(std::map<std::string, llvm::StringRef> inputs)
    : inputs_(std::move(inputs)) {
  memory_files = this;
}

MemoryFiles::~MemoryFiles() { memory_files = nullptr; }

MemoryFiles::Stream& MemoryFiles::Create(const std::string& path) {
  std::unique_ptr<Stream>& stream = outputs_[path];
  if (stream == nullptr) stream = std::make_unique<Stream>();
  stream->contents().clear();
  return *stream;
}

std::map<std::string, std::string> MemoryFiles::TakeOutputs() {
  std::map<std::string, std::string> contents;
  for (const auto& [path, stream] : outputs_)
    contents[path] = std::move(stream->contents());
  return contents;
}

// NOLINTBEGIN(misc-use-internal-linkage): libMLIR must be able to find them.
namespace interposed {

CANON_HOOK(OpenInputFile,
           "_ZN4mlir13openInputFileEN4llvm9StringRefEPNSt7__cxx1112basic_string"
           "IcSt11char_traitsIcESaIcEEE",
           std::unique_ptr<llvm::MemoryBuffer>, llvm::StringRef path,
           std::string* error) {
  if (memory_files == nullptr) return MlirOpenInputFile()(path, error);
  const auto file = memory_files->inputs().find(path.str());
  if (file != memory_files->inputs().end())
    return llvm::MemoryBuffer::getMemBuffer(file->second, path);
  if (error != nullptr)
    *error = "the file '" + path.str() + "' was not sent with the request";
  return nullptr;
}

CANON_HOOK(OpenOutputFile,
           "_ZN4mlir14openOutputFileEN4llvm9StringRefEPNSt7__cxx1112basic_"
           "stringIcSt11char_traitsIcESaIcEEE",
           std::unique_ptr<llvm::ToolOutputFile>, llvm::StringRef path,
           std::string* error) {
  if (memory_files == nullptr || path == "-")
    return MlirOpenOutputFile()(path, error);
  // Standard output is the one file that is not opened.
  std::error_code unused;
  auto file = std::make_unique<llvm::ToolOutputFile>("-", unused,
                                                     llvm::sys::fs::OF_None);
  file->keep();
  const_cast<std::string&>(file->outputFilename()) = path;
  StreamOf(*file) = &memory_files->Create(path.str());
  return file;
}

CANON_HOOK(IsRegularFile, "_ZN4llvm3sys2fs15is_regular_fileERKNS_5TwineERb",
           std::error_code, const llvm::Twine& path, bool& result) {
  if (memory_files == nullptr) return MlirIsRegularFile()(path, result);
  result = memory_files->inputs().contains(path.str());
  return {};
}

// The client makes the folders that the paths of the files imply.
CANON_HOOK(CreateFolder,
           "_ZN4llvm3sys2fs16create_directoryERKNS_5TwineEbNS1_5permsE",
           std::error_code, const llvm::Twine& path, bool may_exist,
           llvm::sys::fs::perms permissions) {
  if (memory_files != nullptr) return {};
  return MlirCreateFolder()(path, may_exist, permissions);
}

}  // namespace interposed
// NOLINTEND(misc-use-internal-linkage)

}  // namespace canon
