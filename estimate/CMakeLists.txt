wattshed_library(estimate SOURCES demand_estimator.cpp fleet_estimator.cpp link_estimates.cpp load_history.cpp node_estimate.cpp USES model)
