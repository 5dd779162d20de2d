wattshed_test(net SOURCES net_test.cpp)
