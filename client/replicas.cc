#include "client/replicas.h"

#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A batch resends by itself, and a second Stop would hit another replica.
constexpr char kRetries[] = R"("methodConfig": [
  {"name": [{"service": "canon.v1.CanonService"}, {"service": "canon.v1.TraceService"}],
   "retryPolicy": {"maxAttempts": 5, "retryableStatusCodes": ["UNAVAILABLE"],
                   "initialBackoff": "0.02s", "backoffMultiplier": 2, "maxBackoff": "1s"}},
  {"name": [{"service": "canon.v1.CanonService", "method": "CanonicalizeBatch"},
            {"service": "canon.v1.CanonService", "method": "Stop"}]}])";

// The health check is how a draining replica drops out.
constexpr char kTurns[] = R"(,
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

// Its IP addresses, in IPv6's form so that one list can hold both kinds.
std::vector<std::string> Resolve(const Address& address) {
  const std::string host(
      absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found,
                                                                 freeaddrinfo);
  std::vector<std::string> endpoints;
  for (; found != nullptr; found = found->ai_next) {
    std::array<char, NI_MAXHOST> ip = {};
    getnameinfo(found->ai_addr, found->ai_addrlen, ip.data(), ip.size(),
                nullptr, 0, NI_NUMERICHOST);
    endpoints.push_back(
        absl::StrCat(found->ai_family == AF_INET ? "[::ffff:" : "[", ip.data(),
                     "]:", address.port));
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

std::string Replicas::GrpcConfig(bool take_turns) const {
  // A host may be a proxy with replicas behind it. One socket is one server.
  if (addresses_.size() == 1 && addresses_.front().is_unix()) return "";
  return absl::StrCat("{", kRetries,
                      take_turns && addresses_.size() > 1 ? kTurns : "", "}");
}

size_t CountReplicas(const std::string& text) {
  return ParseList(text).value_or(std::vector<Address>()).size();
}

}  // namespace canon
