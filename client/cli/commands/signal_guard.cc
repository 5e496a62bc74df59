#include "client/cli/commands/signal_guard.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace canon::cli {
namespace {

// The destructor sends this signal to end the waiting thread.
constexpr int kStopWaiting = SIGUSR1;

}  // namespace

SignalGuard::SignalGuard(std::function<void()> before_exit) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, kStopWaiting}) {
    sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  waiter_ = std::thread([this, signals, before_exit = std::move(before_exit)] {
    int signal = 0;
    sigwait(&signals, &signal);
    if (signal == kStopWaiting) return;
    write_mutex_.Lock();
    before_exit();
    _exit(128 + signal);
  });
}

SignalGuard::~SignalGuard() {
  pthread_kill(waiter_.native_handle(), kStopWaiting);
  waiter_.join();
}

}  // namespace canon::cli
