#include "server/sandbox/child/mlir_globals.h"

#include <link.h>
#include <algorithm>
#include <bit>
#include <string>
#include "llvm/ADT/ArrayRef.h"
#include "mlir/Support/TypeID.h"

namespace canon {
namespace {

struct Layout {
  uintptr_t start = 0;
  uintptr_t end = 0;
  // The dynamic loader makes all that comes before this read-only.
  uintptr_t writable_start = 0;
};

int FindLayout(dl_phdr_info* object, size_t, void* result) {
  if (!llvm::StringRef(object->dlpi_name)
           .rsplit('/')
           .second.starts_with("libMLIR.so"))
    return 0;
  Layout& layout = *static_cast<Layout*>(result);
  uintptr_t first_writable = UINTPTR_MAX;
  for (const auto& segment :
       llvm::ArrayRef(object->dlpi_phdr, object->dlpi_phnum)) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_RELRO)
      layout.writable_start = start + segment.p_memsz;
    if (segment.p_type != PT_LOAD) continue;
    layout.end = start + segment.p_memsz;
    if ((segment.p_flags & PF_W) != 0) first_writable = start;
  }
  layout.start = object->dlpi_addr;
  layout.writable_start = std::max(layout.writable_start, first_writable);
  return 1;
}

struct TypeIds : mlir::detail::FallbackTypeIDResolver {
  using FallbackTypeIDResolver::registerImplicitTypeID;
};

}  // namespace

MlirGlobals::MlirGlobals() {
  Layout layout;
  if (dl_iterate_phdr(FindLayout, &layout) == 0 ||
      layout.writable_start >= layout.end)
    return;
  library_ = {std::bit_cast<const std::byte*>(layout.start),
              layout.end - layout.start};
  words_ = {std::bit_cast<const uint32_t*>(layout.writable_start),
            (layout.end - layout.writable_start) / sizeof(uint32_t)};
  histories_.resize(words_.size());
  IgnoreTypeIds();
}

// MLIR's table of type ids grows whenever a pipeline is the first to use some
// class. Making it grow here shows where it is.
void MlirGlobals::IgnoreTypeIds() {
  constexpr int kIds = 1024;
  // The table borrows its names.
  static auto& names = *new std::vector<std::string>(kIds);
  for (int i = 0; i < kIds; ++i) {
    if (i == 1) BeginPipeline();
    TypeIds::registerImplicitTypeID(names[i] =
                                        "canon::Probe" + std::to_string(i));
  }
  for (size_t i = 0; i < words_.size(); ++i) {
    if (words_[i] != before_[i]) histories_[i] = History::kIgnored;
  }
}

bool MlirGlobals::Watches(const void* object) const {
  const auto* const table = *static_cast<const std::byte* const*>(object);
  return table >= library_.data() && table < library_.data() + library_.size();
}

void MlirGlobals::BeginPipeline() {
  before_.assign(words_.begin(), words_.end());
}

bool MlirGlobals::EndPipeline() {
  bool has_changed_again = false;
  for (size_t i = 0; i < words_.size(); ++i) {
    if (words_[i] == before_[i] || histories_[i] == History::kIgnored) continue;
    has_changed_again |= histories_[i] == History::kChanged;
    histories_[i] = History::kChanged;
  }
  return has_changed_again;
}

}  // namespace canon
