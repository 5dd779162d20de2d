#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace wattshed {

/// The SHA-256 of the first certificate in PEM text, in hex. Throws std::invalid_argument if there is none.
std::string certificateDigest(const std::string& pem);
/// The same for the other end of a session; empty if it showed none.
std::string peerDigest(const SSL* session);

/// A certificate, its chain and its key.
class Identity {
 public:
  /// `chainPem` starts with its own certificate. Throws std::invalid_argument.
  Identity(const std::string& chainPem, const std::string& keyPem);
  ~Identity();
  Identity(const Identity&) = delete;
  Identity& operator=(const Identity&) = delete;

  /// For all the sessions of a context, or for one. False if OpenSSL refuses it.
  bool showIn(SSL_CTX* context) const;
  bool showIn(SSL* session) const;
  std::string digest() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace wattshed
