foreach(part IN ITEMS "" common parquet)
  string(JOIN _ target sluice_web ${part})
  file(GLOB sources CONFIGURE_DEPENDS native/${part}/*.cpp)
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PUBLIC sluice::sluice)
  if(NOT EMSCRIPTEN)
    # Natively it only enters the compilation database, for the linter.
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
if(NOT EMSCRIPTEN)
  return()
endif()
target_link_libraries(sluice_web_parquet PUBLIC sluice_LZ4)

# Every module links the same libraries. Atomics are valid in memory that is not shared, too.
function(sluice_module name exports)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${exports} sluice_web_common)
  file(GLOB scripts CONFIGURE_DEPENDS native/*.js)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS "${scripts}")
  list(TRANSFORM scripts PREPEND --js-library=)
  target_link_options(
    ${name} PRIVATE ${ARGN} -O2 -sBINARYEN_EXTRA_PASSES=-Oz --no-entry ${scripts} -Wno-version-check
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=4MB -sIMPORTED_MEMORY
    -Wl,--wrap=__cxa_allocate_exception,--wrap=__cxa_rethrow_primary_exception
    -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=wasmMemory)
endfunction()

sluice_module(parquet sluice_web_parquet)
sluice_module(core-single sluice_web)
# A thread cannot start while its parent is busy, so they all start first.
sluice_module(core-threads sluice_web -pthread -Wno-pthreads-mem-growth -sDEFAULT_PTHREAD_STACK_SIZE=2MB
              -sPTHREAD_POOL_SIZE=Module.poolSize)
