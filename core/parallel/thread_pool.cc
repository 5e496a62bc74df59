#include "core/parallel/thread_pool.h"

#include <algorithm>
#include <atomic>

#include "llvm/Support/ThreadPool.h"

namespace canon {

bool ThreadPool::All(size_t count,
                     llvm::function_ref<bool(size_t)> work) const {
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto take_work = [&] {
    for (size_t index = 0; !failed && (index = next++) < count;) {
      if (!work(index)) failed = true;
    }
  };
  llvm::ThreadPoolTaskGroup group(helpers_);
  for (size_t threads = 1; threads < std::min<size_t>(size_, count);
       ++threads) {
    group.async(take_work);
  }
  take_work();
  group.wait();
  return !failed;
}

}  // namespace canon
