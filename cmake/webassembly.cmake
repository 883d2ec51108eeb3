# Of every library but RE2, the core takes just the headers, from the native prefix. That folder
# is searched last, where it cannot hide a header of Emscripten's.
find_path(SLUICE_HEADERS hwy/highway.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_compile_options(-idirafter${SLUICE_HEADERS} -msimd128 -fwasm-exceptions -pthread)
add_link_options(-fwasm-exceptions)
# Highway's assertions would call into its library.
add_compile_definitions(HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

foreach(library IN ITEMS Threads::Threads hwy::hwy FastFloat::fast_float
                         unordered_dense::unordered_dense utf8proc::utf8proc
                         nlohmann_json::nlohmann_json absl::time)
  add_library(${library} INTERFACE IMPORTED)
endforeach()

# fmt ships its definitions in a header too. Compiled once here, they spare every other file.
file(CONFIGURE OUTPUT fmt.cpp CONTENT "#include <fmt/format-inl.h>
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
")
add_library(fmt STATIC ${CMAKE_BINARY_DIR}/fmt.cpp)
target_compile_definitions(fmt PUBLIC FMT_USE_LOCALE=0)
target_compile_options(fmt PRIVATE -Os -flto)
add_library(fmt::fmt ALIAS fmt)

include(${CMAKE_CURRENT_LIST_DIR}/re2.cmake)

function(sluice_compile_with option)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp" OUTPUT_VARIABLE files)
  set_property(SOURCE ${files} DIRECTORY ${PROJECT_SOURCE_DIR} APPEND
               PROPERTY COMPILE_OPTIONS ${option} -flto)
endfunction()

# The download stays small if only the modules that touch every row are compiled for speed.
# The rest is optimised again as a whole, which drops the cleanups of calls that cannot throw.
function(sluice_tune_for_webassembly)
  foreach(module IN ITEMS base logical sql optimizer gpu route lab exec engine web web_common web_parquet)
    target_compile_options(sluice_${module} PRIVATE -Oz -flto)
  endforeach()
  # These few loop over a result's rows or a join's, which needs inlining.
  sluice_compile_with(-Os base/piece_finder base/stretches base/workers exec/chunk
                      exec/join/key_index
                      exec/join/matcher exec/join/maxima exec/join/pair_stream exec/join/word_index
                      exec/list_rows exec/row_list exec/sort/bucket_sorter exec/sort/radix_sort
                      exec/sort/sort exec/sort/sort_keys exec/window/extremes exec/window/first_rows
                      exec/window/frames exec/window/sorted_places
                      exec/window/layout exec/window/picks exec/window/prefix_sums exec/window/ranks)
  # These loop over groups, or call for each row.
  sluice_compile_with(-Os function/scalar/rounding function/scalar/text_matching physical/groups
                      physical/merge/accumulator physical/merge/long_number physical/merge/quantile_search
                      physical/merge/statistics physical/merge/value_bags physical/steps
                      physical/tabulate storage/image storage/distribution cpu/shared_scan
                      physical/merge/exact_sums physical/merge/final_groups)
  # These only rewrite queries or make messages.
  sluice_compile_with(-Oz function/bounds function/expr function/ranges function/rewrite
                      physical/grouping physical/keyed_leaves physical/lowering physical/one_scan
                      physical/refusal physical/search physical/selection
                      function/failure function/spelling io/csv/options io/csv/dialect io/csv/header
                      io/csv/head io/csv/foot io/csv/reader io/textual/inference io/files/file_set
                      io/csv/sample io/textual/faults
                      io/textual/options io/open_text io/table_builder io/c_data/format io/names
                      storage/catalog types/date_part types/nested_type
                      types/interval_text types/time_zone text/query
                      function/scalar/formulas function/infinities function/evaluator
                      function/narrowing)
  # These bind calls, or write them for a GPU.
  sluice_compile_with(-Oz function/aggregate function/registry function/shader function/text_tests
                      function/binding/arguments function/binding/arithmetic function/binding/build
                      function/binding/coercion function/binding/conditions
                      function/binding/intervals function/binding/local_time
                      function/binding/suggest function/scalar/enums
                      function/scalar/cast_shader function/scalar/date_functions
                      function/scalar/temporal_shader function/composed_aggregates
                      function/signatures function/scalar/general)
  # These call a formula for each row, which inlining would hardly speed up.
  sluice_compile_with(-Os function/scalar/calendar_functions
                      function/scalar/integers function/scalar/numbers
                      function/scalar/text_editing function/scalar/text_patterns
                      function/scalar/text_similarity text/digests text/glob
                      text/similarity storage/series)
  # These handle a file, a block or a column at a time.
  sluice_compile_with(-Oz io/data_file io/files/common_schema io/files/contents io/files/file_table
                      io/files/glob io/files/hive io/files/concatenate_tables io/files/open
                      io/files/random_access io/files/stamp io/csv/quoting io/textual/date_layout
                      io/textual/encoding io/textual/source io/textual/text_file
                      io/write/output_file io/write/table io/write/compress io/write/partitions
                      io/write/export_names io/write/file_format io/write/plain_parquet io/write/csv
                      io/write/json io/arrow/write io/parquet/footer io/parquet/leaves
                      io/parquet/arrow_schema io/parquet/bounds io/parquet/parquet_file)
  foreach(codec IN ITEMS BROTLI LZ4 ZLIB)
    target_compile_options(sluice_${codec} PRIVATE -Os)
  endforeach()
  # These bind calls of nested values, or walk such a value item by item.
  sluice_compile_with(-Oz function/nested/aggregates function/nested/json_path function/nested/json_trees
                      function/nested/list_series function/nested/maps function/nested/structs
                      function/scalar/blobs function/scalar/clock_times function/scalar/periods
                      io/textual/nesting types/blob_text function/nested/conversions
                      function/nested/json_writing function/nested/lambdas
                      function/nested/splitting types/nested_text)
  # Few dashboards call these.
  sluice_compile_with(-Oz function/scalar/hyperbolic function/scalar/formatting text/clusters
                      types/field_format)
  sluice_compile_with(-Os exec/unnest function/nested/family
                      function/nested/json_reading function/nested/list_searches
                      function/nested/list_totals function/nested/lists
                      io/json/nested_reader io/json/value_text storage/struct_fields
                      types/packed)
endfunction()
