#include "client/replicas.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// Two methods have no retry policy: a batch resends its items by itself, and a
// second Stop would hit another replica.
constexpr char kRetries[] = R"("methodConfig": [
  {"name": [{"service": "canon.v1.CanonService"}, {"service": "canon.v1.TraceService"}],
   "retryPolicy": {"maxAttempts": 5, "retryableStatusCodes": ["UNAVAILABLE"],
                   "initialBackoff": "0.02s", "backoffMultiplier": 2, "maxBackoff": "1s"}},
  {"name": [{"service": "canon.v1.CanonService", "method": "CanonicalizeBatch"},
            {"service": "canon.v1.CanonService", "method": "Stop"}]}])";

// The health check takes a draining replica out of the rotation.
constexpr char kRoundRobin[] = R"(,
  "loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""})";

absl::StatusOr<std::vector<Address>> ParseList(const std::string& text) {
  std::vector<Address> addresses;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    absl::StatusOr<Address> address =
        Address::Parse(absl::StripAsciiWhitespace(part));
    // A socket's path may have a comma of its own.
    if (!address.ok() && text.starts_with("unix:")) {
      CANON_ASSIGN_OR_RETURN(const Address whole, Address::Parse(text));
      return std::vector{whole};
    }
    CANON_ASSIGN_OR_RETURN(addresses.emplace_back(), std::move(address));
  }
  return addresses;
}

// Returns the host's IP addresses with the port. All are in IPv6 form, so that
// one list can hold both kinds.
std::vector<std::string> Resolve(const Address& address) {
  if (address.host.starts_with('[')) return {address.ToString()};
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), nullptr, &wanted, &found) != 0)
    return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found,
                                                                 freeaddrinfo);
  std::vector<std::string> endpoints;
  for (; found != nullptr; found = found->ai_next) {
    const bool is_v4 = found->ai_family == AF_INET;
    const void* bytes =
        &reinterpret_cast<sockaddr_in6*>(found->ai_addr)->sin6_addr;
    if (is_v4)
      bytes = &reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_addr;
    std::array<char, INET6_ADDRSTRLEN> ip = {};
    inet_ntop(found->ai_family, bytes, ip.data(), ip.size());
    endpoints.push_back(
        absl::StrCat(is_v4 ? "[::ffff:" : "[", ip.data(), "]:", address.port));
  }
  return endpoints;
}

}  // namespace

absl::StatusOr<Replicas> Replicas::Find(const std::string& text) {
  Replicas replicas;
  CANON_ASSIGN_OR_RETURN(replicas.addresses_, ParseList(text));
  if (replicas.addresses_.size() == 1) return replicas;

  // gRPC takes a list only of paths, or only of numeric addresses.
  const bool are_unix = replicas.addresses_.front().is_unix();
  replicas.scheme_ = are_unix ? "unix:" : "ipv6:";
  for (const Address& address : replicas.addresses_) {
    if (address.is_unix() != are_unix) {
      return absl::InvalidArgumentError(
          "'" + text +
          "' mixes unix:PATH and HOST:PORT; a list holds one kind");
    }
    const std::string endpoint =
        are_unix ? address.ToGrpcTarget().substr(replicas.scheme_.size())
                 : absl::StrJoin(Resolve(address), ",");
    if (!endpoint.empty()) replicas.endpoints_.push_back(endpoint);
  }
  if (!replicas.endpoints_.empty()) return replicas;
  return absl::UnavailableError("none of the hosts in " + text + " is known");
}

std::string Replicas::ToGrpcTarget(size_t first) const {
  if (endpoints_.empty()) return addresses_.front().ToGrpcTarget();
  std::vector<std::string> endpoints = endpoints_;
  std::ranges::rotate(
      endpoints,
      endpoints.begin() + static_cast<ptrdiff_t>(first % endpoints.size()));
  return scheme_ + absl::StrJoin(endpoints, ",");
}

std::string Replicas::GrpcConfig(bool round_robin) const {
  // A single host still gets retries, since it may be a proxy with replicas
  // behind it. A single Unix socket is always one server.
  if (addresses_.size() == 1 && addresses_.front().is_unix()) return "";
  return absl::StrCat("{", kRetries,
                      round_robin && addresses_.size() > 1 ? kRoundRobin : "",
                      "}");
}

}  // namespace canon
