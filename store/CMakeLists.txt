wattshed_library(store SOURCES sqlite.cpp sqlite_store.cpp USES model LINKS SQLite::SQLite3)
