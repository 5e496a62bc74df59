#include "proto/messages/arguments.h"

#include <algorithm>
#include <climits>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace canon {
namespace {

void AddIf(bool is_wanted, std::vector<std::string>& arguments,
           const auto&... parts) {
  if (is_wanted) arguments.push_back(absl::StrCat(parts...));
}

}  // namespace

std::vector<std::string> ToPrintingArguments(const v1::OutputOptions& output) {
  std::vector<std::string> arguments;
  AddIf(output.print_debuginfo(), arguments, "--mlir-print-debuginfo");
  AddIf(output.print_local_scope(), arguments, "--mlir-print-local-scope");
  AddIf(output.print_op_generic(), arguments, "--mlir-print-op-generic");
  AddIf(output.has_elide_elementsattrs_if_larger(), arguments,
        "--mlir-elide-elementsattrs-if-larger=",
        std::min<int64_t>(output.elide_elementsattrs_if_larger(), UINT_MAX));
  AddIf(output.has_elide_resource_strings_if_larger(), arguments,
        "--mlir-elide-resource-strings-if-larger=",
        std::min<int64_t>(output.elide_resource_strings_if_larger(), UINT_MAX));
  return arguments;
}

std::vector<std::string> ToArguments(const v1::CanonicalizeRequest& request) {
  const v1::OutputOptions& output = request.output_options();
  std::vector<std::string> arguments = ToPrintingArguments(output);
  AddIf(output.emit_bytecode(), arguments, "--emit-bytecode");
  AddIf(output.has_split_marker(), arguments,
        "--output-split-marker=", output.split_marker());

  const v1::InputOptions& input = request.input_options();
  AddIf(input.allow_unregistered_dialects(), arguments,
        "--allow-unregistered-dialect");
  AddIf(!input.split_marker().empty(), arguments,
        "--split-input-file=", input.split_marker());
  AddIf(input.verify_diagnostics() == v1::VERIFY_DIAGNOSTICS_ALL, arguments,
        "--verify-diagnostics");
  AddIf(input.verify_diagnostics() == v1::VERIFY_DIAGNOSTICS_ONLY_EXPECTED,
        arguments, "--verify-diagnostics=only-expected");

  arguments.insert(arguments.end(), request.flags().begin(),
                   request.flags().end());
  return arguments;
}

}  // namespace canon
