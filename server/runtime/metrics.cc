#include "server/runtime/metrics.h"

#include <exception>
#include <vector>

#include "canon/v1/recovery.pb.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "proto/messages/enum_words.h"

namespace canon {

struct Metrics::State final : prometheus::Collectable {
  State(const Queue& queue, const Cache& cache) : queue(queue), cache(cache) {}

  template <typename Metric>
  prometheus::Family<Metric>& Define(
      prometheus::detail::Builder<Metric> builder, const std::string& name,
      const char* help) {
    return builder.Name("canond_" + name).Help(help).Register(registry);
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const absl::MutexLock lock(&collecting);
    const v1::CacheStats stats = cache.Stats();
    cache_hits.Increment(static_cast<double>(stats.hits()) -
                         cache_hits.Value());
    cache_misses.Increment(static_cast<double>(stats.misses()) -
                           cache_misses.Value());
    const Queue::Load load = queue.load();
    busy_workers.Set(load.working);
    queue_length.Set(load.length);
    queued_bytes.Set(static_cast<double>(load.bytes));
    return registry.Collect();
  }

  const Queue& queue;
  const Cache& cache;
  mutable absl::Mutex collecting;
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests =
      Define(prometheus::BuildCounter(), "requests_total",
             "Requests, by RPC and outcome");
  prometheus::Family<prometheus::Histogram>& latency =
      Define(prometheus::BuildHistogram(), "request_duration_seconds",
             "Time from a request's arrival to its reply, by RPC");
  prometheus::Family<prometheus::Counter>& recoveries =
      Define(prometheus::BuildCounter(), "recoveries_total",
             "Rewrites that were left out, by cause");
  prometheus::Family<prometheus::Counter>& restarts =
      Define(prometheus::BuildCounter(), "worker_restarts_total",
             "Workers that were replaced, by reason");
  prometheus::Counter& cache_hits =
      Define(prometheus::BuildCounter(), "cache_hits_total",
             "Answers from the cache")
          .Add({});
  prometheus::Counter& cache_misses =
      Define(prometheus::BuildCounter(), "cache_misses_total",
             "Answers that it did not have")
          .Add({});
  prometheus::Counter& runs_not_stored =
      Define(prometheus::BuildCounter(), "runs_not_stored_total",
             "Runs that were answered, but that the store did not take")
          .Add({});
  prometheus::Gauge& busy_workers =
      Define(prometheus::BuildGauge(), "busy_workers", "Workers at work")
          .Add({});
  prometheus::Gauge& queue_length =
      Define(prometheus::BuildGauge(), "queue_length",
             "Requests that wait for a worker")
          .Add({});
  prometheus::Gauge& queued_bytes =
      Define(prometheus::BuildGauge(), "queued_bytes",
             "Bytes of input that wait for a worker")
          .Add({});
};

Metrics::Metrics(const Queue& queue, const Cache& cache)
    : state_(std::make_shared<State>(queue, cache)) {
  // Each series starts at 0, since Prometheus sees no increase in one that
  // first appears at 1.
  for (const auto& [word, cause] : Words<v1::Cause>()) {
    state_->recoveries.Add({{"cause", word}});
  }
  for (const char* reason : {"crash", "hang", "out-of-memory", "killed",
                             "interrupted", "recycled"}) {
    state_->restarts.Add({{"reason", reason}});
  }
}

Metrics::~Metrics() = default;

absl::StatusOr<Address> Metrics::Expose(Address address) {
  if (address.host == "localhost") address.host = "127.0.0.1";
  try {
    auto exposer = std::make_shared<prometheus::Exposer>(address.ToString());
    exposer->RegisterCollectable(state_);
    address.port = exposer->GetListeningPorts().front();
    endpoint_ = std::move(exposer);
  } catch (const std::exception&) {
    return absl::UnavailableError("cannot serve metrics on " +
                                  address.ToString());
  }
  return address;
}

void Metrics::CountRequest(const std::string& rpc, const std::string& outcome,
                           absl::Duration latency) {
  static const prometheus::Histogram::BucketBoundaries& seconds =
      *new prometheus::Histogram::BucketBoundaries{
          0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100};
  state_->requests.Add({{"rpc", rpc}, {"outcome", outcome}}).Increment();
  state_->latency.Add({{"rpc", rpc}}, seconds)
      .Observe(absl::ToDoubleSeconds(latency));
}

void Metrics::CountRecovery(const std::string& cause) {
  state_->recoveries.Add({{"cause", cause}}).Increment();
}

void Metrics::CountRunNotStored() { state_->runs_not_stored.Increment(); }

void Metrics::CountWorkerRestart(const std::string& reason) {
  state_->restarts.Add({{"reason", reason}}).Increment();
}

}  // namespace canon
