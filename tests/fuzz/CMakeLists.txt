# Only `make fuzz` builds these. Otherwise they just enter the compilation database, for the linter.
add_executable(fuzz_sql EXCLUDE_FROM_ALL sql.cpp)
target_link_libraries(fuzz_sql PRIVATE sluice_sql)
add_executable(fuzz_csv EXCLUDE_FROM_ALL csv.cpp read_twice.cpp)
target_link_libraries(fuzz_csv PRIVATE sluice_io)
add_executable(fuzz_json EXCLUDE_FROM_ALL json.cpp read_twice.cpp)
target_link_libraries(fuzz_json PRIVATE sluice_io nlohmann_json::nlohmann_json)

add_custom_target(fuzzers)
foreach(fuzzer IN ITEMS fuzz_sql fuzz_csv fuzz_json)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})
endforeach()
