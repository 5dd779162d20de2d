#include "net/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace wattshed {

Address Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const bool bracketed = text.starts_with('[');
  if (colon == std::string_view::npos || (bracketed ? text[colon - 1] != ']' : text.find(':') != colon)) {
    throw std::invalid_argument("expected HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080");
  }
  Address address{std::string(bracketed ? text.substr(1, colon - 2) : text.substr(0, colon))};
  const std::string_view digits = text.substr(colon + 1);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), address.port);
  if (error != std::errc{} || end != digits.end() || address.port < 0 || address.port > 65535) {
    throw std::invalid_argument("the port must be a number from 0 to 65535");
  }
  if (address.host.empty()) address.host = "0.0.0.0";
  return address;
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Url Url::parse(std::string_view text) {
  Url url{.tls = text.starts_with("https://")};
  if (!url.tls && !text.starts_with("http://")) throw std::invalid_argument("a URL starts with http:// or https://");
  if (std::ranges::any_of(text, [](unsigned char byte) { return std::isgraph(byte) == 0; })) {
    throw std::invalid_argument("a URL has no spaces or special characters; percent-encode them");
  }
  text = text.substr(0, text.find('#')).substr(text.find("//") + 2);
  if (const std::size_t mark = text.find('?'); mark != std::string_view::npos) {
    url.query = text.substr(mark + 1);
    text = text.substr(0, mark);
  }
  const std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  if (authority.find('@') != std::string_view::npos) {
    throw std::invalid_argument("credentials do not belong in a URL, where logs would show them; put them in a file");
  }
  if (authority.empty() || authority.starts_with(':')) throw std::invalid_argument("the URL has no host");
  const bool hasPort = !authority.ends_with(']') && authority.find(':') != std::string_view::npos;
  const int defaultPort = url.tls ? 443 : 80;
  url.address = Address::parse(hasPort ? std::string(authority) : fmt::format("{}:{}", authority, defaultPort));
  return url;
}

std::string Url::text() const { return fmt::format("{}://{}{}", tls ? "https" : "http", address.text(), path); }

std::string_view hostOf(std::string_view text) {
  if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) text.remove_prefix(scheme + 3);
  text = text.substr(0, text.find('/'));
  if (text.starts_with('[')) return text.substr(1, text.find(']') - 1);
  return std::ranges::count(text, ':') == 1 ? text.substr(0, text.find(':')) : text;
}

bool isLoopback(std::string_view host) {
  const std::string name(host);
  in_addr v4{};
  if (inet_pton(AF_INET, name.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == 127;
  in6_addr v6{};
  if (inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

}  // namespace wattshed
