wattshed_test(api SOURCES api_test.cpp)
