#include "core/index/unpack.h"

#include <utility>

#include "core/groups/merge_groups.h"
#include "core/index/field_scanner.h"
#include "core/query/naming.h"
#include "core/trace/compression.h"

namespace canon {

absl::StatusOr<record::Run> Unpack(const record::PackedRun& packed) {
  record::Run run;
  if (!Decompress(packed.blob(), run) || !HasLastFrame(run))
    return DamagedRun();
  *run.mutable_info() = packed.info();
  MergeGroups(run);
  PutName(run);
  return run;
}

absl::StatusOr<v1::CanonicalizeRequest> UnpackRequest(
    const record::PackedRun& packed) {
  record::Run run;
  if (!FieldScanner::Scan(packed.blob(), &run, [](int number, FieldScanner&) {
        return number != record::Run::kRequestFieldNumber &&
               number != record::Run::kInputTextFieldNumber;
      }))
    return DamagedRun();
  v1::CanonicalizeRequest request = std::move(*run.mutable_request());
  request.set_input_name(packed.info().input_name());
  *request.mutable_labels() = packed.info().labels();
  if (request.input_options().has_stand_ins()) {
    request.set_input(std::move(*run.mutable_input_text()));
    request.mutable_input_options()->clear_has_stand_ins();
  }
  return request;
}

absl::StatusOr<v1::CanonicalizeRequest> UnpackOptions(
    const record::PackedRun& packed) {
  v1::CanonicalizeRequest options;
  const auto is_input = [](int number, FieldScanner&) {
    return number == v1::CanonicalizeRequest::kInputFieldNumber;
  };
  if (!FieldScanner::Scan(packed.blob(), /*rest=*/nullptr,
                          [&](int number, FieldScanner& field) {
                            if (number == record::Run::kRequestFieldNumber)
                              field.ReadFields(&options, is_input);
                            return true;
                          }))
    return DamagedRun();
  return options;
}

}  // namespace canon
