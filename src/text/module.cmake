sluice_module(text PUBLIC sluice_base PRIVATE hwy::hwy re2::re2 utf8proc::utf8proc)

set(generated ${CMAKE_BINARY_DIR}/generated)
set(writer_source ${PROJECT_SOURCE_DIR}/cmake/write_letters.cpp)
if(EMSCRIPTEN)
  # It runs during the build, so the native prefix compiles it.
  cmake_path(GET SLUICE_HEADERS PARENT_PATH prefix)
  set(writer ${CMAKE_BINARY_DIR}/write_letters)
  add_custom_command(
    OUTPUT ${writer} DEPENDS ${writer_source}
    COMMAND ${prefix}/bin/c++ ${writer_source} -o ${writer} -I${SLUICE_HEADERS} -L${prefix}/lib
            -Wl,-rpath,${prefix}/lib -lutf8proc)
else()
  set(writer write_letters)
  add_executable(write_letters ${writer_source})
  target_link_libraries(write_letters PRIVATE utf8proc::utf8proc)
endif()
file(MAKE_DIRECTORY ${generated})
set(tables ${generated}/letters.inc ${generated}/character_runs.inc ${generated}/bare_letters.inc)
add_custom_command(OUTPUT ${tables} DEPENDS ${writer} COMMAND ${writer} ${generated})
add_custom_target(letters DEPENDS ${tables})
add_dependencies(sluice_text letters)
target_include_directories(sluice_text PRIVATE ${generated})
