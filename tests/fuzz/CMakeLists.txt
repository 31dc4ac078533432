# Each NAME_fuzz.c here becomes the libFuzzer program fuzz/NAME in the build folder.

# Only what they reach is instrumented. The searches of core/ get counters alone, since tracing every
# comparison would make the other tests of this build several times slower.
add_compile_options(-fsanitize=fuzzer-no-link)
foreach(folder base core formats wire proto agent resource coordinator power)
  target_compile_options(${folder} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
target_compile_options(core PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)

add_library(fuzz_support STATIC fuzz.c importer.c table.c ../support/roster.c)
target_link_libraries(fuzz_support PUBLIC agent resource coordinator power formats)

add_custom_target(fuzzers)
file(GLOB programs CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${programs})
  get_filename_component(target ${source} NAME_WE)
  string(REPLACE _fuzz "" name ${target})
  add_executable(${target} ${source})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  target_link_libraries(${target} PRIVATE fuzz_support)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${target})
endforeach()
