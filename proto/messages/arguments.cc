#include "proto/messages/arguments.h"

#include "absl/strings/str_cat.h"

namespace canon {

std::vector<std::string> ToArguments(const v1::CanonicalizeRequest& request) {
  std::vector<std::string> arguments;
  const auto add_if = [&](bool is_wanted, const auto&... parts) {
    if (is_wanted) arguments.push_back(absl::StrCat(parts...));
  };
  const v1::InputOptions& input = request.input_options();
  add_if(input.allow_unregistered_dialects(), "--allow-unregistered-dialect");
  add_if(!input.split_marker().empty(),
         "--split-input-file=", input.split_marker());
  add_if(input.verify_diagnostics() == v1::VERIFY_DIAGNOSTICS_ALL,
         "--verify-diagnostics");
  add_if(input.verify_diagnostics() == v1::VERIFY_DIAGNOSTICS_ONLY_EXPECTED,
         "--verify-diagnostics=only-expected");

  const v1::OutputOptions& output = request.output_options();
  add_if(output.emit_bytecode(), "--emit-bytecode");
  add_if(output.print_debuginfo(), "--mlir-print-debuginfo");
  add_if(output.print_local_scope(), "--mlir-print-local-scope");
  add_if(output.print_op_generic(), "--mlir-print-op-generic");
  add_if(output.has_elide_elementsattrs_if_larger(),
         "--mlir-elide-elementsattrs-if-larger=",
         output.elide_elementsattrs_if_larger());
  add_if(output.has_elide_resource_strings_if_larger(),
         "--mlir-elide-resource-strings-if-larger=",
         output.elide_resource_strings_if_larger());
  add_if(output.has_split_marker(),
         "--output-split-marker=", output.split_marker());

  arguments.insert(arguments.end(), request.flags().begin(),
                   request.flags().end());
  return arguments;
}

}  // namespace canon
