find_package(GTest REQUIRED)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(emulator)
endif()

add_subdirectory(fuzz)

# One test program for each module that has a folder in unit/.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS unit/${module}/*.cpp)
  add_executable(test_${module} ${sources})
  target_link_libraries(test_${module} PRIVATE sluice_${module} GTest::gtest_main)
  target_include_directories(test_${module} PRIVATE .)
  target_compile_options(test_${module} PRIVATE -O0)
  add_test(NAME ${module} COMMAND test_${module} --gtest_brief=1
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

target_link_libraries(test_cpu PRIVATE hwy::hwy)
# Its expressions are written in SQL.
target_link_libraries(test_function PRIVATE sluice_physical)
target_link_libraries(test_io PRIVATE hwy::hwy nlohmann_json::nlohmann_json)
target_link_libraries(test_text PRIVATE hwy::hwy)
target_link_libraries(test_lab PRIVATE nlohmann_json::nlohmann_json)
foreach(test IN ITEMS test_engine test_gpu test_lab)
  if(TARGET emulated_cuda)
    add_dependencies(${test} emulated_cuda)
  endif()
  target_compile_definitions(
    ${test} PRIVATE SLUICE_EMULATOR="${CMAKE_CURRENT_BINARY_DIR}/emulator/libemulated_cuda.so")
endforeach()
# The tests route by built-in figures, whatever this machine has stored.
set_tests_properties(engine PROPERTIES ENVIRONMENT "SLUICE_PROFILE=")
if(SLUICE_SANITIZE MATCHES "thread")
  target_compile_definitions(test_gpu PRIVATE SLUICE_THREAD_SANITIZER)
  target_compile_definitions(test_lab PRIVATE SLUICE_THREAD_SANITIZER)
endif()
set_tests_properties(
  gpu lab
  PROPERTIES ENVIRONMENT "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'")
