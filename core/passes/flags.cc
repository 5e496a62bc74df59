#include "core/passes/flags.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/passes/passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

namespace canon {
namespace {

constexpr size_t kMaxNameBytes = size_t{64} << 10;

constexpr char kWritesFile[] = "it writes a file";
constexpr char kLoadsCode[] = "it loads code; start canond with it instead";
constexpr char kDescribesTool[] = "it describes the program, and reads no IR";
constexpr char kHasField[] = "a request has a field of its own for it";

constexpr std::pair<llvm::StringLiteral, const char*> kDenied[] = {
    {"info-output-file", kWritesFile},
    {"remark-format", kWritesFile},
    {"remarks-output-file", kWritesFile},
    {"load-dialect-plugin", kLoadsCode},
    {"load-pass-plugin", kLoadsCode},
    {"mlir-enable-debugger-hook", "no debugger is attached to a worker"},
    {"mlir-print-stacktrace-on-diagnostic", "it starts a symbolizer"},
    {"mlir-very-unsafe-disable-verifier-on-parsing",
     "a trace needs valid IR to start from"},
    {"h", kDescribesTool},
    {"help", kDescribesTool},
    {"help-hidden", kDescribesTool},
    {"help-list", kDescribesTool},
    {"help-list-hidden", kDescribesTool},
    {"list-passes", kDescribesTool},
    {"show-dialects", kDescribesTool},
    {"version", kDescribesTool},
    {"emit-bytecode", kHasField},
    {"output-split-marker", kHasField},
    {"p", kHasField},
    {"pass-pipeline", kHasField},
    {"split-input-file", kHasField},
    {"verify-diagnostics", kHasField},
    {"mlir-disable-threading", "a pipeline always runs on one thread"}};

v1::Flag Describe(const std::string& name, bool has_files) {
  v1::Flag flag;
  flag.set_name(name);
  if (FindPass(name) != nullptr) {
    flag.set_kind(v1::FLAG_KIND_PASS);
    if (const char* why = WhyDenied(name)) flag.set_denied_reason(why);
  } else if (const llvm::cl::Option* option = FindOption(name)) {
    flag.set_kind(v1::FLAG_KIND_OPTION);
    flag.set_takes_value(option->getValueExpectedFlag() ==
                         llvm::cl::ValueRequired);
    for (const auto& [denied, why] : kDenied) {
      if (denied == name) flag.set_denied_reason(why);
    }
    if (name == "irdl-file" && !has_files)
      flag.set_denied_reason("it reads a file; name a regular one");
  }
  return flag;
}

absl::Status Parse(const std::vector<std::string>& arguments) {
  RegisterOptions();
  std::vector<const char*> words = {"canon"};
  for (const std::string& each : arguments) words.push_back(each.c_str());
  if (llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()),
                                        words.data(), /*Overview=*/"",
                                        &llvm::errs()))
    return absl::OkStatus();
  return absl::InvalidArgumentError("a flag has a wrong value");
}

}  // namespace

absl::StatusOr<v1::DescribeFlagsResponse> DescribeFlags(
    const v1::DescribeFlagsRequest& request) {
  if (request.ByteSizeLong() > kMaxNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the names of the flags may have at most ", kMaxNameBytes, " bytes"));
  }
  v1::DescribeFlagsResponse response;
  for (const std::string& name : request.names())
    *response.add_flags() = Describe(name, /*has_files=*/false);
  return response;
}

absl::Status CheckFlag(const std::string& flag, bool has_files) {
  llvm::StringRef rest = flag;
  if (!rest.consume_front("--") || rest.contains('\0')) {
    return absl::InvalidArgumentError(
        "a flag is written --NAME or --NAME=VALUE, not '" +
        flag.substr(0, 100) + "'");
  }
  const std::string name = rest.split('=').first.str();
  const v1::Flag known = Describe(name, has_files);
  if (known.kind() == v1::FLAG_KIND_UNSPECIFIED) return CheckPass(name);
  std::string why = known.denied_reason();
  if (known.kind() == v1::FLAG_KIND_PASS) why = "a pass goes into the pipeline";
  // It would take the next flag for its value, and that one may be needed.
  if (why.empty() && known.takes_value() && !rest.contains('='))
    return absl::InvalidArgumentError("the flag '" + flag + "' needs a value");
  if (why.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the flag '--", name, "' is not available: ", why));
}

absl::Status ApplyArguments(const std::vector<std::string>& arguments) {
  // LLVM may keep pointers into the arguments.
  static const auto& applied = *new std::vector<std::string>(arguments);
  static const auto& status = *new absl::Status(Parse(applied));
  if (arguments == applied) return status;
  return absl::InternalError("this process has already taken other flags");
}

}  // namespace canon
