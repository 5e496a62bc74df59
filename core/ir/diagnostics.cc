#include "core/ir/diagnostics.h"

#include <utility>

#include "core/compat/split_input.h"
#include "core/ir/expectations.h"
#include "core/ir/input_name.h"
#include "core/ir/location_tag.h"
#include "core/ir/utf8.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "mlir/Support/DebugStringHelper.h"

namespace canon {
namespace {

// Lines that hold weights run to megabytes, and quoting them helps nobody.
constexpr size_t kMaxQuotedLineBytes = 4096;

constexpr int kMaxCallers = 10;

v1::Severity ToProto(mlir::DiagnosticSeverity severity) {
  switch (severity) {
    case mlir::DiagnosticSeverity::Error:
      return v1::SEVERITY_ERROR;
    case mlir::DiagnosticSeverity::Warning:
      return v1::SEVERITY_WARNING;
    case mlir::DiagnosticSeverity::Remark:
      return v1::SEVERITY_REMARK;
    case mlir::DiagnosticSeverity::Note:
      return v1::SEVERITY_NOTE;
  }
  llvm_unreachable("unknown severity");
}

}  // namespace

Diagnostics::Diagnostics(const Source& source, std::string input_name)
    : source_(source), input_name_(std::move(input_name)) {}

const v1::Diagnostic& Diagnostics::Add(mlir::Diagnostic& diagnostic) {
  Entry& entry = collected_.emplace_back(
      Entry{Convert(ToProto(diagnostic.getSeverity()), diagnostic.getLocation(),
                    diagnostic.str()),
            /*is_mlirs=*/true});
  v1::Diagnostic& added = entry.diagnostic;
  auto call = diagnostic.getLocation()->findInstanceOf<mlir::CallSiteLoc>();
  for (; call && entry.callers < kMaxCallers; ++entry.callers) {
    *added.add_notes() =
        Convert(v1::SEVERITY_NOTE, call.getCaller(), "called from");
    call = call.getCaller()->findInstanceOf<mlir::CallSiteLoc>();
  }
  for (const mlir::Diagnostic& note : diagnostic.getNotes()) {
    *added.add_notes() =
        Convert(v1::SEVERITY_NOTE, note.getLocation(), note.str());
  }
  return added;
}

void Diagnostics::Add(v1::Severity severity, Position position,
                      llvm::StringRef message) {
  collected_.push_back({At(severity, input_name_, position, message)});
}

void Diagnostics::AddNote(llvm::StringRef message) {
  v1::Diagnostic& last = collected_.back().diagnostic;
  v1::Diagnostic& note = *last.add_notes();
  note.set_severity(v1::SEVERITY_NOTE);
  if (last.has_location()) *note.mutable_location() = last.location();
  note.set_message(ToUtf8(message));
}

bool Diagnostics::HasErrorSince(size_t size) const {
  return llvm::any_of(llvm::drop_begin(collected_, size), [](const auto& each) {
    return each.diagnostic.severity() == v1::SEVERITY_ERROR;
  });
}

bool Diagnostics::Verify(v1::VerifyDiagnostics level) {
  std::vector<v1::Diagnostic> emitted;
  for (Entry& entry : collected_) {
    if (!entry.is_mlirs) continue;
    entry.diagnostic.mutable_notes()->DeleteSubrange(0, entry.callers);
    emitted.push_back(std::move(entry.diagnostic));
  }
  std::erase_if(collected_, [](const Entry& entry) { return entry.is_mlirs; });
  const std::vector<v1::Diagnostic> errors =
      CheckExpectations(source_.is_bytecode() ? "" : source_.contents(),
                        input_name_, level, emitted);
  for (const v1::Diagnostic& error : errors) {
    const v1::Location& at = error.location();
    collected_.push_back({At(v1::SEVERITY_ERROR, at.file(),
                             {at.line(), at.column()}, error.message())});
  }
  return errors.empty();
}

std::vector<v1::Diagnostic> Diagnostics::Take() {
  std::vector<v1::Diagnostic> taken;
  for (Entry& entry : std::exchange(collected_, {}))
    taken.push_back(std::move(entry.diagnostic));
  return taken;
}

v1::Diagnostic Diagnostics::Convert(v1::Severity severity,
                                    mlir::Location location,
                                    llvm::StringRef message) const {
  if (auto in_file = location->findInstanceOf<mlir::FileLineColRange>()) {
    llvm::StringRef file = in_file.getFilename();
    Position position = {.line = static_cast<int>(in_file.getStartLine()),
                         .column = static_cast<int>(in_file.getStartColumn())};
    if (const auto piece = PieceName::Parse(file);
        piece && piece->input == input_name_) {
      file = piece->input;
      position.line += piece->first_line - 1;
    }
    return At(severity, file == kAnonymousInput ? input_name_ : file, position,
              message);
  }
  v1::Diagnostic diagnostic;
  diagnostic.set_severity(severity);
  diagnostic.set_message(ToUtf8(message));
  if (!llvm::isa<mlir::UnknownLoc>(WithoutTag(location))) {
    diagnostic.mutable_location()->set_text(
        ToUtf8(mlir::debugString(location)));
  }
  return diagnostic;
}

v1::Diagnostic Diagnostics::At(v1::Severity severity, llvm::StringRef file,
                               Position position,
                               llvm::StringRef message) const {
  v1::Diagnostic diagnostic;
  diagnostic.set_severity(severity);
  diagnostic.set_message(ToUtf8(message));
  diagnostic.mutable_location()->set_file(ToUtf8(file));
  diagnostic.mutable_location()->set_line(position.line);
  diagnostic.mutable_location()->set_column(position.column);
  if (file == input_name_) {
    const std::optional<llvm::StringRef> line = source_.Line(position.line);
    if (line && line->size() <= kMaxQuotedLineBytes) {
      diagnostic.set_source_line(ToUtf8(*line));
    }
  }
  return diagnostic;
}

}  // namespace canon
