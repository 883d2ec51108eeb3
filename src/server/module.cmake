sluice_module(server PUBLIC sluice_engine PRIVATE nlohmann_json::nlohmann_json)
sluice_tune_modules(OTHERS server)

# web/scripts/served.ts writes it, so a build without Node has none.
set(SLUICE_DASHBOARD ${PROJECT_SOURCE_DIR}/build/sluice-dashboard)

# Only its header is used: its CMake package would link TLS and compression too.
find_path(SLUICE_HTTPLIB_INCLUDE httplib.h)
if(SLUICE_HTTPLIB_INCLUDE AND SLUICE_ARROW)
  file(STRINGS ${SLUICE_HTTPLIB_INCLUDE}/httplib.h is_recent REGEX "define CPPHTTPLIB_VERSION_NUM")
endif()
if(is_recent)
  target_include_directories(sluice_server SYSTEM PRIVATE ${SLUICE_HTTPLIB_INCLUDE})
  target_compile_definitions(sluice_server PRIVATE SLUICE_HAS_HTTPLIB)
else()
  message(STATUS "`sluice serve` is left out: it needs a recent cpp-httplib, and SLUICE_ARROW")
endif()
