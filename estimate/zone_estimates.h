#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/fleet.h"
#include "model/readings.h"

namespace wattshed {

/// Carbon intensity and solar supply. An intensity stays as it was last read. Sunshine is averaged, so that a cloud
/// moves nothing, and fades to what is declared when its readings stop: the sun may have set.
class ZoneEstimates {
 public:
  void observe(const Fleet& declared, const std::map<std::string, ZoneReadings>& readings, Instant now);
  void applyTo(Fleet& fleet) const;

  Value save() const;
  void restore(const Field& saved);

 private:
  struct Estimate {
    std::optional<double> gramsPerKWh{};
    std::optional<double> solarWatts{};
  };

  std::map<std::string, Estimate> zones_;
  std::optional<Instant> observedAt_;
};

}  // namespace wattshed
