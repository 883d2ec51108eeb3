set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of a small file's time goes on the headers that it shares with its neighbours, so files are
# compiled in batches. Names private to a file must therefore differ within a target.
option(CMAKE_UNITY_BUILD "Compile each target's files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14 CACHE STRING "The most files in a batch")
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

find_program(SLUICE_CCACHE ccache)
if(SLUICE_CCACHE)
  # Relative paths let checkouts in different folders share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${SLUICE_CCACHE} base_dir=${PROJECT_SOURCE_DIR}
                                  compiler_check=content)
endif()

# A fused multiply-add would round differently from the other back ends.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
# Nothing reads errno or the float exceptions, and loops that must set them cannot be vectorised.
add_compile_options(-fno-math-errno -fno-trapping-math)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes each file of a batch for a header.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(SLUICE_SANITIZE)
  add_compile_options(-fsanitize=${SLUICE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SLUICE_SANITIZE})
endif()
