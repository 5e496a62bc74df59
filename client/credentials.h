// The settings with which a client proves who it is and checks which server it
// talks to.

#ifndef CANON_CLIENT_CREDENTIALS_H_
#define CANON_CLIENT_CREDENTIALS_H_

#include <string>

namespace canon {

// Certificates and keys are PEM text, not the names of files.
struct Credentials {
  // Turns TLS on. Setting any of the next four fields does so too.
  bool tls = false;
  // The certificate authorities to trust. The default is the system's.
  std::string authority;
  // The name that the server's certificate must have. The default is the
  // address's host.
  std::string server_name;
  // The client's own certificate and key, for mutual TLS.
  std::string certificate;
  std::string key;

  // A bearer token, sent with every call.
  std::string token;
  // Lets the token go to another machine without TLS.
  bool allow_insecure = false;
};

}  // namespace canon

#endif  // CANON_CLIENT_CREDENTIALS_H_
