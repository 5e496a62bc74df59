#include "client/cli/commands/signal_guard.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace canon::cli {
namespace {

constexpr int kDismissal = SIGUSR1;

}  // namespace

SignalGuard::SignalGuard(std::function<void()> last_words) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, kDismissal}) {
    sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  waiter_ = std::thread([this, signals, last_words = std::move(last_words)] {
    int signal = 0;
    sigwait(&signals, &signal);
    if (signal == kDismissal) return;
    writing_.Lock();
    last_words();
    _exit(128 + signal);
  });
}

SignalGuard::~SignalGuard() {
  pthread_kill(waiter_.native_handle(), kDismissal);
  waiter_.join();
}

}  // namespace canon::cli
