#include "server/sandbox/child/seccomp.h"

#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <initializer_list>

#include <seccomp.h>

namespace canon {
namespace {

class SyscallFilter {
 public:
  SyscallFilter() : filter_(seccomp_init(SCMP_ACT_ERRNO(EPERM))) {
    // This has a failure give the kernel's own error, and not ECANCELED.
    seccomp_attr_set(filter_, SCMP_FLTATR_API_SYSRAWRC, 1);
    Allow({"read", "write", "writev", "recvmsg", "sendmsg", "poll", "ppoll",
           "close", "fstat", "lseek"});
    Allow(
        {"brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "mincore"});
    Allow({"futex", "set_robust_list", "rseq", "sched_yield",
           "sched_getaffinity", "getpid", "gettid", "exit", "exit_group"});
    Allow({"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
           "restart_syscall"});
    Allow({"clock_gettime", "clock_nanosleep", "nanosleep", "gettimeofday",
           "getrandom"});
    AllowIf("sched_setscheduler", 0);  // It allows the calling thread only.
    // A filter cannot read this one's flags. glibc then falls back on clone.
    Add(SCMP_ACT_ERRNO(ENOSYS), "clone3", {});
  }

  ~SyscallFilter() { seccomp_release(filter_); }

  SyscallFilter(const SyscallFilter&) = delete;
  SyscallFilter& operator=(const SyscallFilter&) = delete;

  void Allow(std::initializer_list<const char*> names) {
    for (const char* name : names) Add(SCMP_ACT_ALLOW, name, {});
  }

  // Allows the call where its first argument has `bits` under `mask`.
  void AllowIf(const char* name, uint64_t bits, uint64_t mask = UINT32_MAX) {
    Add(SCMP_ACT_ALLOW, name, {{0, SCMP_CMP_MASKED_EQ, mask, bits}});
  }

  int Load() { return error_ != 0 ? error_ : -seccomp_load(filter_); }

 private:
  void Add(uint32_t action, const char* name,
           std::initializer_list<scmp_arg_cmp> conditions) {
    if (error_ != 0) return;
    error_ = -seccomp_rule_add_array(filter_, action,
                                     seccomp_syscall_resolve_name(name),
                                     conditions.size(), conditions.begin());
  }

  scmp_filter_ctx filter_;
  int error_ = 0;
};

}  // namespace

int ConfineSpawner() {
  SyscallFilter filter;
  // A worker is under this filter too, and needs them to enter its own.
  filter.Allow({"clone", "wait4", "getppid", "prctl", "seccomp", "tgkill",
                "dup", "dup2", "dup3"});
  // With these it makes its console.
  filter.Allow({"memfd_create", "ftruncate", "fcntl", "prlimit64"});
  return filter.Load();
}

int ConfineWorker() {
  SyscallFilter filter;
  filter.AllowIf("clone", CLONE_THREAD, /*mask=*/CLONE_THREAD);
  filter.AllowIf("tgkill", getpid());  // abort() needs it.
  return filter.Load();
}

}  // namespace canon
