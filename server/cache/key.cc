#include "server/cache/key.h"

#include <link.h>
#include <sys/auxv.h>

#include <bit>
#include <cstdint>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/field_mask_util.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "proto/transport/version.h"

namespace canon {
namespace {

using Request = v1::CanonicalizeRequest;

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

// Fields are named here only to be left out, so a new one counts by itself.
Request OptionsOf(const Request& request) {
  static const auto& kept = *[] {
    using google::protobuf::util::FieldMaskUtil;
    google::protobuf::FieldMask left_out;
    FieldMaskUtil::FromString("input,input_name,labels,bypass_cache",
                              &left_out);
    auto* mask = new google::protobuf::FieldMask;
    FieldMaskUtil::Subtract<Request>(
        FieldMaskUtil::GetFieldMaskForAllFields<Request>(), left_out, mask);
    return mask;
  }();
  Request options;
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(request, kept, {},
                                                        &options);
  // An empty group of options is as good as none.
  options.mutable_input_options();
  options.mutable_config();
  options.mutable_output_options();
  options.mutable_trace_options();
  return options;
}

}  // namespace

std::string CodeIdentity() {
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

std::string CacheKey(const std::string& identity, const Request& request,
                     bool anonymous) {
  llvm::BLAKE3 digest;
  const auto add = [&](llvm::StringRef part) {
    digest.update(std::to_string(part.size()) + ":");
    digest.update(part);
  };
  add(identity);
  add(OptionsOf(request).SerializeAsString());
  add(anonymous ? "" : "named " + request.input_name());
  add(request.input());
  return llvm::toStringRef(digest.final()).str();
}

}  // namespace canon
