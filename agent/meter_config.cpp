#include "agent/meter_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "collectors/config.h"
#include "model/fleet_manifest.h"

namespace wattshed {
namespace {

enum class Type : std::uint8_t { Rapl, Hwmon, Jetson, Shelly, Tasmota, Meross, Command, Model };
constexpr std::array<std::string_view, 8> kTypeNames{"rapl",    "hwmon",  "jetson",  "shelly",
                                                     "tasmota", "meross", "command", "model"};

constexpr auto kAcpiChip = "power_meter";
constexpr std::size_t kMostReplyBytes = std::size_t{64} << 10U;

class ModelMeter final : public Meter {
 public:
  explicit ModelMeter(PowerCurve curve) : curve_(std::move(curve)) {}

  std::optional<double> watts(const Moment& now) override {
    return now.utilization ? std::optional(curve_.at(*now.utilization)) : std::nullopt;
  }

 private:
  PowerCurve curve_;
};

Seconds readTimeout(const Field& field) {
  const auto timeout = field.find("timeout");
  if (!timeout) return Seconds(3);
  if (timeout->duration().count() <= 0 || timeout->duration() > Seconds(60))
    timeout->fail("must be more than 0, and at most 1m");
  return timeout->duration();
}

/// `inUse`: another node's secret need not be on this one.
InstalledMeter readPlug(const Field& field, Type type, const std::filesystem::path& folder, bool inUse) {
  if (const auto password = field.find("password")) password->fail("keep it in a file, and give that as passwordFile");
  field.allow({"type", "node", "url", "channel", "username", "passwordFile", "caFile", "timeout", "id"});
  Plug plug{{.url = readUrl(field["url"]),
             .timeout = readTimeout(field),
             .username = "admin",
             .maxResponseBytes = kMostReplyBytes}};
  if (!plug.client.url.query.empty())
    field["url"].fail("give the plug's address alone, and its password in passwordFile");
  if (const auto channel = field.find("channel")) plug.channel = static_cast<int>(channel->integer(0, 255));
  if (const auto username = field.find("username")) plug.client.username = username->name();
  if (const auto file = field.find("passwordFile"); file && inUse) plug.client.passwordFile = readPath(*file, folder);
  if (const auto file = field.find("caFile"); file && inUse) plug.client.caFile = readPath(*file, folder);
  const auto id = field.find("id");
  InstalledMeter installed{.id = id ? id->name() : fmt::format("{}/{}", plug.client.url.address.text(), plug.channel)};
  if (type == Type::Shelly) installed.meter = shellyMeter(plug);
  if (type == Type::Tasmota) installed.meter = tasmotaMeter(plug);
  if (type == Type::Meross) installed.meter = merossMeter(plug);
  return installed;
}

InstalledMeter readCommand(const Field& field) {
  field.allow({"type", "node", "command", "scope", "timeout", "id"});
  std::vector<std::string> command;
  for (const Field& word : field["command"].items()) command.push_back(word.text());
  if (command.empty()) field["command"].fail("needs a program, and then its arguments");
  const auto id = field.find("id");
  return {.scope = static_cast<Scope>(field["scope"].oneOf(kScopeNames)),
          .meter = commandMeter(command, readTimeout(field)),
          .id = id ? id->name() : ""};
}

InstalledMeter readMeter(const Field& field, Type type, const std::filesystem::path& folder,
                         const std::filesystem::path& sysfs, bool inUse) {
  if (type == Type::Rapl) {
    field.allow({"type", "node"});
    return {.scope = Scope::Cpu, .meter = raplMeter(sysfs)};
  }
  if (type == Type::Hwmon) {
    const auto sensor = field.allow({"type", "node", "chip", "sensor", "scope"}).find("sensor");
    const auto scope = field.find("scope");
    return {.scope = scope ? static_cast<Scope>(scope->oneOf(kScopeNames)) : Scope::Board,
            .meter = hwmonMeter(sysfs, field["chip"].name(), sensor ? sensor->name() : "power1")};
  }
  if (type == Type::Jetson) {
    const auto rails = field.allow({"type", "node", "rails"}).find("rails");
    return {.scope = Scope::Board, .meter = jetsonMeter(sysfs, rails ? rails->names() : std::vector<std::string>{})};
  }
  if (type == Type::Model) {
    std::vector<std::string> warnings;
    const PowerCurve curve = readPower(field.allow({"type", "node", "power"})["power"], warnings);
    return {.scope = Scope::Modelled, .meter = std::make_unique<ModelMeter>(curve)};
  }
  return type == Type::Command ? readCommand(field) : readPlug(field, type, folder, inUse);
}

}  // namespace

std::vector<InstalledMeter> readMeters(const Field& root, const std::string& node, const std::filesystem::path& folder,
                                       const std::filesystem::path& sysfs) {
  std::vector<InstalledMeter> meters;
  std::map<Type, int> counts;
  const auto install = [&](Type type, InstalledMeter meter) {
    meter.name = kTypeNames.at(static_cast<std::size_t>(type));
    if (const int count = ++counts[type]; count > 1) meter.name += fmt::format("-{}", count);
    meters.push_back(std::move(meter));
  };
  for (const Field& field : root.itemsOf("meters")) {
    const auto type = static_cast<Type>(field["type"].oneOf(kTypeNames));
    const bool inUse = !field.find("node") || field["node"].name() == node;
    InstalledMeter meter = readMeter(field, type, folder, sysfs, inUse);
    if (inUse) install(type, std::move(meter));
  }
  if (const auto detect = root.find("detect"); detect && !detect->flag()) return meters;
  if (!counts.contains(Type::Jetson) && hasJetsonRails(sysfs)) {
    install(Type::Jetson, {.scope = Scope::Board, .meter = jetsonMeter(sysfs, {})});
  }
  if (!counts.contains(Type::Hwmon) && hasHwmonChip(sysfs, kAcpiChip)) {
    install(Type::Hwmon, {.scope = Scope::Board, .meter = hwmonMeter(sysfs, kAcpiChip, "power1")});
  }
  if (!counts.contains(Type::Rapl) && hasRapl(sysfs))
    install(Type::Rapl, {.scope = Scope::Cpu, .meter = raplMeter(sysfs)});
  return meters;
}

}  // namespace wattshed
