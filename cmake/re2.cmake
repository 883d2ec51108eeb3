# Compiles RE2 for WebAssembly, with the parts of Abseil that the linker takes for it.
set(SLUICE_RE2_SOURCES ${PROJECT_SOURCE_DIR}/.env-re2 CACHE PATH "Holds re2/ and abseil-cpp/")

set(abseil_parts
    arg ascii bind city clock create_thread_identity cycleclock duration extension float_conversion
    hash hashtablez_sampler hashtablez_sampler_force_weak_definition int128 kernel_timeout
    low_level_alloc mutex output parser per_thread_sem pthread_waiter raw_hash_set raw_logging
    spinlock spinlock_wait stacktrace symbolize sysinfo thread_identity throw_delegate time
    waiter_base)
list(JOIN abseil_parts "|" abseil_parts)
file(GLOB_RECURSE abseil_sources ${SLUICE_RE2_SOURCES}/abseil-cpp/absl/*.cc)
list(FILTER abseil_sources INCLUDE REGEX "/(${abseil_parts})\\.cc$")
file(GLOB re2_sources ${SLUICE_RE2_SOURCES}/re2/re2/*.cc ${SLUICE_RE2_SOURCES}/re2/util/rune.cc
     ${SLUICE_RE2_SOURCES}/re2/util/strutil.cc)

add_library(re2 STATIC ${re2_sources} ${abseil_sources})
target_include_directories(re2 SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/web/native/quiet_abseil
                                             ${SLUICE_RE2_SOURCES}/re2
                                             ${SLUICE_RE2_SOURCES}/abseil-cpp)
target_compile_options(re2 PRIVATE -Os -flto -w)
# These have private names that clash with their neighbours'.
set_source_files_properties(${SLUICE_RE2_SOURCES}/abseil-cpp/absl/debugging/symbolize.cc
                            ${re2_sources}
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(re2::re2 ALIAS re2)
