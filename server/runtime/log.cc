#include "server/runtime/log.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/ir/utf8.h"
#include "grpc/support/log.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "spdlog/sinks/rotating_file_sink.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace canon {
namespace {

constexpr size_t kMaxFileBytes = size_t{8} << 20;
constexpr size_t kMaxValueBytes = 1024;

bool as_json = false;

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  switch (level) {
    case LogLevel::kInfo:
      return spdlog::level::info;
    case LogLevel::kWarning:
      return spdlog::level::warn;
    default:
      return spdlog::level::err;
  }
}

std::string Quote(const std::string& text) {
  return llvm::formatv(
      "{0}",
      llvm::json::Value(ToUtf8(CutBetweenCharacters(text, kMaxValueBytes))));
}

std::string Format(const std::variant<std::string, int64_t>& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::to_string(std::get<int64_t>(value));
  const bool is_word = !text->empty() && text->size() <= kMaxValueBytes &&
                       std::ranges::all_of(*text, [](unsigned char c) {
                         return absl::ascii_isgraph(c) && c != '"' && c != '=';
                       });
  return is_word && !as_json ? *text : Quote(*text);
}

}  // namespace

absl::Status OpenLog(const LogOptions& options) {
  try {
    spdlog::set_default_logger(
        options.file.empty()
            ? spdlog::stderr_logger_mt("canond")
            : spdlog::rotating_logger_mt("canond", options.file, kMaxFileBytes,
                                         /*max_files=*/1));
  } catch (const spdlog::spdlog_ex& error) {
    return absl::InvalidArgumentError(error.what());
  }
  as_json = options.json;
  spdlog::set_pattern(as_json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})"
                              : "%Y-%m-%dT%T.%eZ %l %v",
                      spdlog::pattern_time_type::utc);
  spdlog::set_level(ToSpdlog(options.level));
  spdlog::flush_on(spdlog::level::info);
  gpr_set_log_function([](gpr_log_func_args* event) {
    Log(event->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kError
                                                  : LogLevel::kInfo,
        "gRPC", {{"says", event->message}});
  });
  return absl::OkStatus();
}

void Log(LogLevel level, const std::string& message, const LogFields& fields) {
  if (!spdlog::should_log(ToSpdlog(level))) return;
  std::string line = as_json ? "\"message\":" + Quote(message) : message;
  for (const auto& [key, value] : fields) {
    absl::StrAppend(&line, as_json ? ",\"" : " ", key, as_json ? "\":" : "=",
                    Format(value));
  }
  spdlog::log(ToSpdlog(level), spdlog::string_view_t(line));
}

}  // namespace canon
