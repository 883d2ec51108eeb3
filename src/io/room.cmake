find_package(utf8proc REQUIRED)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
if(SLUICE_ARROW)
  list(FILTER io_sources EXCLUDE REGEX "/src/io/files/without_arrow\\.cpp$")
else()
  list(FILTER io_sources EXCLUDE REGEX "/src/io/arrow/[^/]+$")
endif()
add_library(sluice_io STATIC ${io_sources})
target_link_libraries(sluice_io PUBLIC sluice_table PRIVATE utf8proc::utf8proc)

if(SLUICE_ARROW)
  # Found as plain files, so that the copy inside PyArrow serves too: it has no CMake package.
  find_path(SLUICE_ARROW_INCLUDE parquet/arrow/reader.h REQUIRED)
  find_library(SLUICE_ARROW_LIBRARY arrow REQUIRED)
  find_library(SLUICE_PARQUET_LIBRARY parquet REQUIRED)
  target_include_directories(sluice_io SYSTEM PRIVATE ${SLUICE_ARROW_INCLUDE})
  target_link_libraries(sluice_io PRIVATE ${SLUICE_PARQUET_LIBRARY} ${SLUICE_ARROW_LIBRARY})
endif()
