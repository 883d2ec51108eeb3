file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(FILTER io_sources EXCLUDE REGEX "/src/io/arrow/(library|module)/[^/]+$")
if(SLUICE_ARROW)
  list(FILTER io_sources EXCLUDE REGEX "/src/io/files/without_arrow\\.cpp$")
endif()
add_library(sluice_io STATIC ${io_sources})
target_link_libraries(sluice_io PUBLIC sluice_storage PRIVATE hwy::hwy nlohmann_json::nlohmann_json)
# Most C libraries have iconv. Where the prefix has one of its own, so is the header that is found.
find_library(SLUICE_ICONV_LIBRARY iconv)
if(SLUICE_ICONV_LIBRARY AND NOT EMSCRIPTEN)
  target_link_libraries(sluice_io PRIVATE ${SLUICE_ICONV_LIBRARY})
endif()

# Each is optional. A file that needs one that is absent is refused, unless Arrow has its codec.
function(sluice_link_codec name header library)
  if(TARGET sluice_${name})
    target_link_libraries(sluice_io PRIVATE sluice_${name})
  else()
    find_path(SLUICE_${name}_INCLUDE ${header})
    find_library(SLUICE_${name}_LIBRARY ${library})
    if(NOT SLUICE_${name}_INCLUDE OR NOT SLUICE_${name}_LIBRARY)
      return()
    endif()
    target_include_directories(sluice_io SYSTEM PRIVATE ${SLUICE_${name}_INCLUDE})
    target_link_libraries(sluice_io PRIVATE ${SLUICE_${name}_LIBRARY})
  endif()
  set(users src/io/files/decompress.cpp src/io/parquet/decompress.cpp src/io/write/plain_column.cpp)
  # Zstandard's compressor would add a quarter to a browser's download.
  if(NOT (EMSCRIPTEN AND name STREQUAL ZSTD))
    list(APPEND users src/io/write/compress.cpp)
  endif()
  set_property(SOURCE ${users} APPEND PROPERTY COMPILE_DEFINITIONS SLUICE_HAS_${name})
endfunction()
sluice_link_codec(ZLIB zlib.h z)
sluice_link_codec(ZSTD zstd.h zstd)
sluice_link_codec(SNAPPY snappy-c.h snappy)
sluice_link_codec(BROTLI brotli/decode.h brotlidec)
sluice_link_codec(LZ4 lz4.h lz4)
set_property(SOURCE src/io/write/plain_parquet.cpp APPEND
             PROPERTY COMPILE_DEFINITIONS SLUICE_VERSION="${PROJECT_VERSION}")
if(TARGET sluice_SNAPPY)
  # Its headers must come before those of another version, in the prefix.
  get_target_property(snappy_headers sluice_SNAPPY INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(sluice_io SYSTEM BEFORE PRIVATE ${snappy_headers})
endif()
# It derives from a class of Snappy, whose own build leaves out type information.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/parquet/decompress.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-rtti)

# The Python module asks PyArrow at run time instead, so alone it needs no Arrow library.
if(NOT SLUICE_ARROW OR (SLUICE_PYTHON AND NOT (SLUICE_CLI OR SLUICE_LIBRARY OR SLUICE_TESTS)))
  return()
endif()
set(needs_arrow $<NOT:$<BOOL:$<TARGET_PROPERTY:SLUICE_ASKS_PYARROW>>>)

# Found as plain files, so that the copy inside PyArrow serves too: it has no CMake package.
find_path(SLUICE_ARROW_INCLUDE parquet/arrow/writer.h REQUIRED)
find_library(SLUICE_ARROW_LIBRARY arrow REQUIRED)
find_library(SLUICE_PARQUET_LIBRARY parquet REQUIRED)
file(GLOB arrow_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/arrow/library/*.cpp)
add_library(sluice_arrow_linked STATIC ${arrow_sources})
target_include_directories(sluice_arrow_linked SYSTEM PRIVATE ${SLUICE_ARROW_INCLUDE})
target_link_libraries(sluice_arrow_linked PUBLIC sluice_base
                      PRIVATE ${SLUICE_PARQUET_LIBRARY} ${SLUICE_ARROW_LIBRARY})
if(NOT SLUICE_CLI OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_libraries(sluice_io INTERFACE $<${needs_arrow}:sluice_arrow_linked>)
  return()
endif()

# A program with the property SLUICE_LOADS_ARROW loads this module on first use instead.
include(GNUInstallDirs)
add_library(sluice_arrow MODULE ${CMAKE_CURRENT_LIST_DIR}/arrow/module/entry.cpp)
target_link_libraries(sluice_arrow PRIVATE sluice_arrow_linked)
add_library(sluice_arrow_loaded STATIC ${CMAKE_CURRENT_LIST_DIR}/arrow/module/load.cpp)
target_link_libraries(sluice_arrow_loaded PUBLIC sluice_base)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE module_folder)
target_compile_definitions(
  sluice_arrow_loaded PRIVATE SLUICE_ARROW_MODULE="$<TARGET_FILE_NAME:sluice_arrow>"
                              SLUICE_MODULE_FOLDER="${module_folder}")
add_dependencies(sluice_arrow_loaded sluice_arrow)
set(arrow $<IF:$<BOOL:$<TARGET_PROPERTY:SLUICE_LOADS_ARROW>>,sluice_arrow_loaded,sluice_arrow_linked>)
target_link_libraries(sluice_io INTERFACE $<${needs_arrow}:${arrow}>)
