# Compiles codecs from the sources that environments/fetch-sources.sh puts in SLUICE_CODEC_SOURCES.
function(sluice_codec name)
  cmake_parse_arguments(PARSE_ARGV 1 codec "" "" "SOURCES;HEADERS;DEFINE")
  list(TRANSFORM codec_SOURCES PREPEND ${SLUICE_CODEC_SOURCES}/)
  list(TRANSFORM codec_HEADERS PREPEND ${SLUICE_CODEC_SOURCES}/)
  file(GLOB sources ${codec_SOURCES})
  add_library(sluice_${name} STATIC ${sources})
  target_include_directories(sluice_${name} SYSTEM PUBLIC ${codec_HEADERS})
  target_compile_definitions(sluice_${name} PRIVATE ${codec_DEFINE})
  target_compile_options(sluice_${name} PRIVATE -w)
  set_target_properties(sluice_${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# conda-forge's build of Snappy unpacks a page of numbers at half this one's speed.
if(LINUX OR EMSCRIPTEN)
  sluice_codec(SNAPPY HEADERS snappy/linux snappy/snappy DEFINE HAVE_CONFIG_H
               SOURCES snappy/snappy/snappy.cc snappy/snappy/snappy-c.cc snappy/snappy/snappy-s*.cc)
  # Its loads are unaligned, on purpose.
  target_compile_options(sluice_SNAPPY PRIVATE -fno-sanitize=alignment)
endif()
if(EMSCRIPTEN)
  enable_language(C)
  sluice_codec(BROTLI HEADERS brotli/c/include SOURCES brotli/c/common/*.c brotli/c/dec/*.c)
  sluice_codec(LZ4 HEADERS lz4/lib SOURCES lz4/lib/*.c)
  sluice_codec(ZLIB HEADERS zlib DEFINE DYNAMIC_CRC_TABLE SOURCES zlib/[acditz]*.c)
  sluice_codec(ZSTD HEADERS zstd/lib SOURCES zstd/lib/common/*.c zstd/lib/decompress/*.c)
endif()
