#include "server/sandbox/child/crash_handler.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <new>

#include "llvm/Support/ErrorHandling.h"

namespace canon {
namespace {

// A fault this near the stack's limit is an overflow.
constexpr uintptr_t kOverflowMargin = uintptr_t{1} << 20;

CrashRecord* reported = nullptr;
uintptr_t stack_limit = 0;
std::array<char, size_t{1} << 17> handler_stack;

// Before a call that does not return, ASan would want to open a file.
[[noreturn, clang::no_sanitize("address")]] void Die(CrashRecord::End end) {
  reported->end = end;
  _exit(1);
}

[[clang::no_sanitize("address")]] void OnSignal(int signal, siginfo_t* info,
                                                void*) {
  reported->signal = signal;
  const bool was_sent = info->si_code <= 0;
  if (was_sent && info->si_pid != getpid()) {
    Die(CrashRecord::End::kSignalFromOutside);
  }
  const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  const bool overflowed = signal == SIGSEGV && !was_sent &&
                          address > stack_limit - kOverflowMargin &&
                          address < stack_limit + kOverflowMargin;
  Die(overflowed ? CrashRecord::End::kStackOverflow
                 : CrashRecord::End::kSignal);
}

}  // namespace

void ReportCrashesTo(CrashRecord& crash_record, size_t stack_bytes) {
  reported = &crash_record;
  crash_record.engine_thread = gettid();
  stack_limit =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack_bytes;
  const stack_t stack = {.ss_sp = handler_stack.data(),
                         .ss_flags = 0,
                         .ss_size = handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
    sigaction(signal, &action, nullptr);
  }

  llvm::install_fatal_error_handler([](void*, const char* message, bool) {
    std::strncpy(reported->fatal_error.data(), message,
                 reported->fatal_error.size() - 1);
    Die(CrashRecord::End::kFatalError);
  });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char*, bool) { Die(CrashRecord::End::kOutOfMemory); });
  std::set_new_handler([] { Die(CrashRecord::End::kOutOfMemory); });
}

}  // namespace canon
