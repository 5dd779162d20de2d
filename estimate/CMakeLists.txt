wattshed_library(estimate SOURCES fleet_estimator.cpp link_estimates.cpp node_estimate.cpp USES model)
