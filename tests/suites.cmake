# For ctest to include: each suite of a Criterion program becomes the test FOLDER/SUITE, so that they
# run side by side. The program itself is asked, so none can be missed.

function(add_suites folder program)
  execute_process(COMMAND ${program} --list OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "[^\n]+: [0-9]+ tests?\n" headings "${listing}")
  if(NOT headings)
    add_test(${folder}/not_built ${program})
  endif()
  foreach(heading ${headings})
    string(REGEX REPLACE ":.*" "" suite "${heading}")
    add_test(${folder}/${suite} ${program} -j1 --filter ${suite}/*)
    # Without abort_on_error, Criterion passes a test that a sanitizer has stopped.
    set_tests_properties(${folder}/${suite} PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)
  endforeach()
endfunction()
