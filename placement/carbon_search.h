// The fewest grams, by searches for the fewest watts on fleets whose curves are priced. Solar supply ties a zone's
// nodes together, which those searches cannot see; so it is dealt out to the nodes first, and the plans that result are
// compared by their true grams.
#pragma once

#include "model/carbon.h"
#include "placement/strategy.h"

namespace wattshed {

using PlaceByWatts = Outcome (*)(const Fleet&, std::span<const JobRequest>, const SearchOptions&);

/// It has no lower bound. The plan for the fewest watts is among those compared. Precondition: carbon steers.
Outcome placeForCarbon(const Fleet& fleet, std::span<const JobRequest> requests, const SearchOptions& options,
                       PlaceByWatts placeByWatts);

/// The fleet with curves in g/h, which give the true cost of a change to any one node from these watts.
Fleet pricedAround(const Fleet& fleet, const CarbonAccount& account, std::span<const double> watts);

}  // namespace wattshed
