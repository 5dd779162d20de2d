wattshed_test(store SOURCES sqlite_store_test.cpp)
