wattshed_test(placement SOURCES greedy_property_test.cpp greedy_test.cpp random_case.cpp LINKS rapidcheck)
