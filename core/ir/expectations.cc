#include "core/ir/expectations.h"

#include "core/compat/source_mgr.h"
#include "core/ir/utf8.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {
namespace {

using Handler = mlir::SourceMgrDiagnosticVerifierHandler;

mlir::DiagnosticSeverity FromProto(v1::Severity severity) {
  switch (severity) {
    case v1::SEVERITY_WARNING:
      return mlir::DiagnosticSeverity::Warning;
    case v1::SEVERITY_REMARK:
      return mlir::DiagnosticSeverity::Remark;
    default:
      return mlir::DiagnosticSeverity::Error;
  }
}

mlir::Location FromProto(const v1::Location& at, mlir::MLIRContext& context) {
  if (at.file().empty()) return mlir::UnknownLoc::get(&context);
  return mlir::FileLineColLoc::get(&context, at.file(), at.line(), at.column());
}

llvm::StringSet<> FilesOf(llvm::ArrayRef<v1::Diagnostic> diagnostics) {
  llvm::StringSet<> files;
  for (const v1::Diagnostic& each : diagnostics) {
    files.insert(each.location().file());
    for (const v1::Diagnostic& note : each.notes())
      files.insert(note.location().file());
  }
  return files;
}

void Collect(const llvm::SMDiagnostic& said, void* errors) {
  v1::Diagnostic& error =
      static_cast<std::vector<v1::Diagnostic>*>(errors)->emplace_back();
  error.set_message(ToUtf8(said.getMessage()));
  error.mutable_location()->set_file(ToUtf8(said.getFilename()));
  if (said.getLineNo() <= 0) return;
  error.mutable_location()->set_line(said.getLineNo());
  error.mutable_location()->set_column(said.getColumnNo() + 1);
}

// The handler writes an error at a place that is not in the text straight to
// its stream, as "FILE:LINE:COLUMN: error: MESSAGE".
void CollectPrinted(llvm::StringRef text, std::vector<v1::Diagnostic>& errors) {
  for (const llvm::StringRef line : llvm::split(text.rtrim(), '\n')) {
    const auto [place, message] = line.split(": error: ");
    if (message.empty()) continue;
    const auto [file_and_line, column] = place.rsplit(':');
    const auto [file, number] = file_and_line.rsplit(':');
    v1::Diagnostic& error = errors.emplace_back();
    error.set_message(ToUtf8(message));
    if (int at = 0, across = 0;
        llvm::to_integer(number, at) && llvm::to_integer(column, across)) {
      error.mutable_location()->set_file(ToUtf8(file));
      error.mutable_location()->set_line(at);
      error.mutable_location()->set_column(across);
    }
  }
}

}  // namespace

std::vector<v1::Diagnostic> CheckExpectations(
    llvm::StringRef text, llvm::StringRef name, v1::VerifyDiagnostics level,
    llvm::ArrayRef<v1::Diagnostic> emitted) {
  std::vector<v1::Diagnostic> errors;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name),
                             {});
  HideFiles(FilesOf(emitted), sources);
  sources.setDiagHandler(Collect, &errors);

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  Handler handler(sources, &context, stream,
                  level == v1::VERIFY_DIAGNOSTICS_ALL
                      ? Handler::Level::All
                      : Handler::Level::OnlyExpected);
  for (const v1::Diagnostic& each : emitted) {
    mlir::Diagnostic diagnostic(FromProto(each.location(), context),
                                FromProto(each.severity()));
    diagnostic << each.message();
    for (const v1::Diagnostic& note : each.notes()) {
      diagnostic.attachNote(FromProto(note.location(), context))
          << note.message();
    }
    context.getDiagEngine().emit(std::move(diagnostic));
  }
  const bool verified = mlir::succeeded(handler.verify());
  CollectPrinted(printed, errors);
  if (!verified && errors.empty())
    errors.emplace_back().set_message(ToUtf8(printed));
  return errors;
}

}  // namespace canon
