#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <random>

#include "agent/meter.h"
#include "model/document.h"
#include "model/input_error.h"

namespace wattshed {
namespace {

constexpr auto kRefused = "the plug refuses the password, or wants one; see passwordFile";

Value documentIn(const Response& response) {
  if (response.status == 401 || response.status == 403) throw MeterError(kRefused);
  if (!response.ok()) throw MeterError(fmt::format("the plug answers with HTTP {}", response.status));
  try {
    return parseJson(response.body, "");
  } catch (const InputError&) {
    throw MeterError("the plug's answer is not JSON");
  }
}

double numberAt(const Value& value, std::string_view name) {
  if (value.kind() != Value::Kind::Number) throw MeterError(fmt::format("the plug's answer has no number {}", name));
  return value.number();
}

const Value& itemOf(const Value& list, int channel) {
  if (list.kind() != Value::Kind::List || channel >= std::ssize(list.children())) {
    throw MeterError(fmt::format("the plug has no meter for channel {}", channel));
  }
  return list.children()[static_cast<std::size_t>(channel)];
}

/// A new connection for each reading: plugs take very few at a time, and must have one left for their owner.
Response ask(const ClientOptions& options, const Request& request) { return Client(options).send(request); }

ClientOptions withoutPassword(ClientOptions options) {
  options.passwordFile.clear();
  return options;
}

class ShellyMeter final : public Meter {
 public:
  explicit ShellyMeter(Plug plug) : plug_(std::move(plug)) {}

  std::optional<double> watts(const Moment& /*now*/) override {
    // Asked again after any failure, so that a plug can be replaced by one of another generation.
    const std::optional<bool> known = std::exchange(speaksRpc_, std::nullopt);
    const bool rpc =
        known ? *known : documentIn(ask(withoutPassword(plug_.client), {.path = "/shelly"}))["gen"].number() >= 2;
    const double result = rpc ? readRpc() : readStatus();
    speaksRpc_ = rpc;
    return result;
  }

 private:
  double readStatus() const {
    const Value status = documentIn(ask(plug_.client, {.path = "/status"}));
    const Value& meter = itemOf(status[status.find("emeters") != nullptr ? "emeters" : "meters"], plug_.channel);
    if (meter.find("is_valid") != nullptr && !meter["is_valid"].flag())
      throw MeterError("the plug says that its reading is not valid");
    return numberAt(meter["power"], "power");
  }

  double readRpc() const {
    ClientOptions options = plug_.client;
    options.digest = true;
    const Parameters channel{{"id", std::to_string(plug_.channel)}};
    Response response = ask(options, {.path = "/rpc/Switch.GetStatus", .query = channel});
    // A meter without a relay.
    if (response.status == 404) response = ask(options, {.path = "/rpc/PM1.GetStatus", .query = channel});
    return numberAt(documentIn(response)["apower"], "apower");
  }

  Plug plug_;
  std::optional<bool> speaksRpc_;
};

class TasmotaMeter final : public Meter {
 public:
  explicit TasmotaMeter(Plug plug) : plug_(std::move(plug)) {}

  std::optional<double> watts(const Moment& /*now*/) override {
    Parameters query{{"cmnd", "Status 10"}};
    if (!plug_.client.passwordFile.empty()) {
      query.insert({{"user", plug_.client.username}, {"password", readSecret(plug_.client.passwordFile)}});
    }
    const Value status = documentIn(ask(withoutPassword(plug_.client), {.path = "/cm", .query = query}));
    // Older firmware refuses with a 200.
    if (status["WARNING"].text().starts_with("Need user")) throw MeterError(kRefused);
    const Value& power = status["StatusSNS"]["ENERGY"]["Power"];
    const bool single = power.isScalar() && plug_.channel == 0;
    return numberAt(single ? power : itemOf(power, plug_.channel), "StatusSNS.ENERGY.Power");
  }

 private:
  Plug plug_;
};

std::string md5Hex(const std::string& text) {
  std::array<unsigned char, 16> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1) {
    throw MeterError("Meross plugs need MD5, which this system's OpenSSL does not allow");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

class MerossMeter final : public Meter {
 public:
  explicit MerossMeter(Plug plug) : plug_(std::move(plug)) {}

  std::optional<double> watts(const Moment& /*now*/) override {
    const Request request{"POST", "/config", {}, {{"Content-Type", "application/json"}}, toJson(message())};
    const Value reply = documentIn(ask(withoutPassword(plug_.client), request));
    if (reply["header"]["method"].text() == "ERROR") {
      constexpr double kSignError = 5001;
      const double code = reply["payload"]["error"]["code"].number();
      throw MeterError(code == kSignError ? kRefused : fmt::format("the plug answers with the error {:g}", code));
    }
    const Value& electricity = reply["payload"]["electricity"];
    if (electricity.find("voltage") != nullptr && electricity["voltage"].number() == 0) {
      throw MeterError("the plug reads no voltage, as they do until their time zone is set");
    }
    return numberAt(electricity["power"], "payload.electricity.power") / 1000;
  }

 private:
  Value message() const {
    std::random_device random;
    const std::string id = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
    const std::string key = plug_.client.passwordFile.empty() ? "" : readSecret(plug_.client.passwordFile);
    const auto time = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    const Value header = Value::map({{"messageId", id},
                                     {"namespace", "Appliance.Control.Electricity"},
                                     {"method", "GET"},
                                     {"payloadVersion", 1},
                                     {"from", "wattshed"},
                                     {"timestamp", time},
                                     {"sign", md5Hex(fmt::format("{}{}{}", id, key, time))}});
    return Value::map(
        {{"header", header}, {"payload", Value::map({{"electricity", Value::map({{"channel", plug_.channel}})}})}});
  }

  Plug plug_;
};

}  // namespace

std::unique_ptr<Meter> shellyMeter(const Plug& plug) { return std::make_unique<ShellyMeter>(plug); }
std::unique_ptr<Meter> tasmotaMeter(const Plug& plug) { return std::make_unique<TasmotaMeter>(plug); }
std::unique_ptr<Meter> merossMeter(const Plug& plug) { return std::make_unique<MerossMeter>(plug); }

}  // namespace wattshed
