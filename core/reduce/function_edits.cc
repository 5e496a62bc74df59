// The edits that make functions and their signatures smaller.

#include "core/reduce/edits.h"

namespace canon {

Edits EraseBodies(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  root->walk([&](mlir::FunctionOpInterface function) {
    // A function that nothing refers to can go as a whole.
    if (function.isExternal() || surgeon.HasFreeSignature(function)) return;
    edits.emplace_back([function]() mutable {
      function.eraseBody();
      function.setPrivate();
    });
  });
  return edits;
}

Edits EraseResults(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  root->walk([&](mlir::FunctionOpInterface function) {
    const auto returns = ReturnsOf(function);
    for (unsigned number = 0;
         surgeon.HasFreeSignature(function) && !returns.empty() &&
         number < returns[0]->getNumOperands();
         ++number) {
      edits.emplace_back([=, &surgeon] {
        for (mlir::Operation* each : returns) each->eraseOperand(number);
        surgeon.NoteNewSignature(function);
      });
    }
  });
  return edits;
}

Edits EraseArguments(mlir::Operation* root, Surgeon& surgeon) {
  Edits edits;
  root->walk([&](mlir::FunctionOpInterface function) {
    if (!surgeon.HasFreeSignature(function)) return;
    for (const mlir::BlockArgument argument : function.getArguments()) {
      if (!argument.use_empty()) continue;
      edits.emplace_back([=, &surgeon] {
        argument.getOwner()->eraseArgument(argument.getArgNumber());
        surgeon.NoteNewSignature(function);
      });
    }
  });
  return edits;
}

}  // namespace canon
