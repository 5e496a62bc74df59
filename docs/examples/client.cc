// Usage: client ADDRESS <FILE

#include "client/client.h"

#include <iostream>
#include <iterator>
#include <string>

namespace {

absl::StatusOr<canon::v1::CanonicalizeResponse> Canonicalize(
    const std::string& address, const std::string& text) {
  absl::StatusOr<canon::Client> client = canon::Client::Connect(address);
  if (!client.ok()) return client.status();
  canon::v1::CanonicalizeRequest request;
  request.set_input(text);
  request.mutable_config()->add_disable_patterns("dialect:tensor");
  return client->Canonicalize(request, absl::Seconds(30));
}

}  // namespace

int main(int argc, char** argv) {
  const auto response = Canonicalize(
      argc > 1 ? argv[1] : "", {std::istreambuf_iterator<char>(std::cin), {}});
  if (!response.ok()) {
    std::cerr << response.status() << "\n";
    return 2;
  }
  for (const auto& diagnostic : response->diagnostics())
    std::cerr << diagnostic.message() << "\n";
  std::cout << response->output();
  return response->outcome() == canon::v1::OUTCOME_OK ? 0 : 1;
}
