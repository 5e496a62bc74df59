#include "server/cache/key.h"

#include "google/protobuf/util/field_mask_util.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace canon {
namespace {

using Request = v1::CanonicalizeRequest;

// Fields are named here only to be left out, so a new field is part of the key
// by default.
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
  // An empty group of options must give the same key as an absent one.
  options.mutable_input_options();
  options.mutable_config();
  options.mutable_output_options();
  options.mutable_trace_options();
  return options;
}

}  // namespace

std::string CacheKey(const std::string& code_digest, const Job& job) {
  const Request& request = job.request;
  llvm::BLAKE3 digest;
  const auto add = [&](llvm::StringRef part) {
    digest.update(std::to_string(part.size()) + ":");
    digest.update(part);
  };
  add(code_digest);
  // An answer from a server with a higher limit must not get round this
  // server's limit.
  add(std::to_string(job.input.max_nesting));
  add(OptionsOf(request).SerializeAsString());
  add(job.is_anonymous ? "" : "named " + request.input_name());
  add(request.input());
  return llvm::toStringRef(digest.final()).str();
}

std::string CacheKey(const std::string& code_digest, const Job& job,
                     const record::Group& group) {
  return CacheKey(code_digest + group.SerializeAsString(), job);
}

}  // namespace canon
