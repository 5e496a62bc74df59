// How a client proves who it is, and checks whom it talks to. A plain value.

#ifndef CANON_CLIENT_CREDENTIALS_H_
#define CANON_CLIENT_CREDENTIALS_H_

#include <string>

namespace canon {

// Certificates and keys are PEM text, not the names of files.
struct Credentials {
  // Any of the next four implies it.
  bool tls = false;
  // Who vouches for the server. Default: the system's authorities.
  std::string authority;
  // The name in the server's certificate. Default: the address's host.
  std::string server_name;
  // For mutual TLS.
  std::string certificate;
  std::string key;

  // A bearer token, sent with every call.
  std::string token;
  // Lets the token go to another machine without TLS.
  bool allow_insecure = false;
};

}  // namespace canon

#endif  // CANON_CLIENT_CREDENTIALS_H_
