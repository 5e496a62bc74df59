#include "server/runtime/loaded_code.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

#include <bit>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "proto/transport/version.h"
#include "server/runtime/log.h"

namespace canon {
namespace {

// The notes of an object hold its build id, a digest of its contents.
std::string IdentityOf(const dl_phdr_info& object) {
  std::string notes;
  for (const auto& segment :
       llvm::ArrayRef(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto address = object.dlpi_addr + segment.p_vaddr;
    notes.append(std::bit_cast<const char*>(address), segment.p_memsz);
  }
  static constexpr char kBuildIdMark[] = {
      NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0};
  if (notes.find(kBuildIdMark, 0, sizeof(kBuildIdMark)) != std::string::npos) {
    return llvm::toHex(notes);
  }
  return BuildId(*object.dlpi_name != '\0' ? object.dlpi_name
                                           : "/proc/self/exe")
      .value_or(object.dlpi_name);
}

std::string BuildIdOf(const Descriptor& file) {
  return BuildId(absl::StrCat("/proc/self/fd/", file.get())).value_or("");
}

}  // namespace

std::string DigestLoadedCode() {
  std::set<std::string> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* found) {
        const bool is_kernel = object->dlpi_addr == getauxval(AT_SYSINFO_EHDR);
        if (!is_kernel) {
          static_cast<std::set<std::string>*>(found)->insert(
              IdentityOf(*object));
        }
        return 0;
      },
      &objects);
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(
      absl::StrCat(kVersion, " ", absl::StrJoin(objects, " ")))));
}

LibraryFiles::LibraryFiles() {
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* self) {
        if (const auto id = BuildId(object->dlpi_name); id.ok())
          static_cast<LibraryFiles*>(self)->build_ids_[object->dlpi_name] = *id;
        return 0;
      },
      this);
}

bool LibraryFiles::HaveChanged() const {
  return llvm::any_of(build_ids_, [](const auto& library) {
    return BuildId(library.first).value_or("") != library.second;
  });
}

LoadedCode::LoadedCode(llvm::ArrayRef<std::string> plugins,
                       std::string settings)
    : settings_(std::move(settings)) {
  for (const std::string& path : plugins) {
    Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
    std::string build_id = BuildIdOf(file);
    plugins_.push_back({std::move(file), std::move(build_id)});
  }
}

void LoadedCode::NoteLoaded(const std::string& digest) {
  const absl::MutexLock lock(&mutex_);
  if (digest_.empty()) digest_ = digest;
  if (digest != digest_) NoteChange();
}

std::optional<std::string> LoadedCode::Digest() {
  const absl::MutexLock lock(&mutex_);
  // A plugin that is overwritten in place changes under the running workers.
  for (const Plugin& plugin : plugins_) {
    if (BuildIdOf(plugin.file) != plugin.build_id) NoteChange();
  }
  return has_changed_ ? std::nullopt : std::optional(digest_ + settings_);
}

void LoadedCode::NoteChange() {
  if (std::exchange(has_changed_, true)) return;
  Log(LogLevel::kWarning,
      "a plugin or library has changed on disk, so the cache is off until the "
      "server is restarted");
}

}  // namespace canon
