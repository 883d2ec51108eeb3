file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
# The Python module holds the command too.
add_library(sluice_cli STATIC ${sources})
target_link_libraries(sluice_cli PUBLIC sluice::sluice PRIVATE CLI11::CLI11 sluice_server)
sluice_tune_modules(OTHERS cli)
if(SLUICE_CLI)
  add_executable(sluice main.cpp)
  target_link_libraries(sluice PRIVATE sluice_cli)
  set_target_properties(sluice PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                          SLUICE_LOADS_ARROW ON)
endif()
# Optimising the argument parser would double its compile time, for no gain.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0
                            COMPILE_DEFINITIONS SLUICE_VERSION="${PROJECT_VERSION}")
