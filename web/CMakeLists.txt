file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(sluice_web OBJECT ${sources})
target_link_libraries(sluice_web PUBLIC sluice::sluice)
if(NOT EMSCRIPTEN)
  # Natively it only enters the compilation database, for the linter.
  set_target_properties(sluice_web PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# Both modules link the same objects. Atomics are valid in memory that is not shared, too.
function(sluice_module name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE sluice_web)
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

sluice_module(core-single)
# A thread cannot start while its parent is busy, so they all start first.
sluice_module(core-threads -pthread -Wno-pthreads-mem-growth -sDEFAULT_PTHREAD_STACK_SIZE=2MB
              -sPTHREAD_POOL_SIZE=Module.poolSize)
