#include "net/certificates.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <array>
#include <memory>
#include <stdexcept>

namespace wattshed {
namespace {

using Source = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

Source sourceOf(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

Certificate nextCertificate(const Source& source) {
  Certificate certificate(PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr), X509_free);
  ERR_clear_error();
  return certificate;
}

std::string digestOf(const X509* certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (certificate == nullptr || X509_digest(certificate, EVP_sha256(), digest.data(), nullptr) != 1) return "";
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Without it, OpenSSL would ask on the terminal.
int noPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return 0; }

}  // namespace

std::string certificateDigest(const std::string& pem) {
  std::string digest = digestOf(nextCertificate(sourceOf(pem)).get());
  if (digest.empty()) throw std::invalid_argument("there is no PEM certificate in it");
  return digest;
}

std::string peerDigest(const SSL* session) { return digestOf(SSL_get0_peer_certificate(session)); }

struct Identity::Parts {
  static void freeChain(STACK_OF(X509) * issuers) { sk_X509_pop_free(issuers, X509_free); }

  Certificate own{nullptr, X509_free};
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{nullptr, EVP_PKEY_free};
  std::unique_ptr<STACK_OF(X509), decltype(&freeChain)> chain{sk_X509_new_null(), freeChain};
};

Identity::Identity(const std::string& chainPem, const std::string& keyPem) : parts_(std::make_unique<Parts>()) {
  const Source chain = sourceOf(chainPem);
  parts_->own = nextCertificate(chain);
  while (Certificate issuer = nextCertificate(chain)) sk_X509_push(parts_->chain.get(), issuer.release());
  parts_->key.reset(PEM_read_bio_PrivateKey(sourceOf(keyPem).get(), nullptr, noPassword, nullptr));
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> trial(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (parts_->own && parts_->key && showIn(trial.get())) return;
  ERR_clear_error();
  throw std::invalid_argument("the certificate and its key are not a matching, unencrypted PEM pair");
}

Identity::~Identity() = default;

bool Identity::showIn(SSL_CTX* context) const {
  return SSL_CTX_use_cert_and_key(context, parts_->own.get(), parts_->key.get(), parts_->chain.get(), 1) == 1;
}

bool Identity::showIn(SSL* session) const {
  return SSL_use_cert_and_key(session, parts_->own.get(), parts_->key.get(), parts_->chain.get(), 1) == 1;
}

std::string Identity::digest() const { return digestOf(parts_->own.get()); }

}  // namespace wattshed
