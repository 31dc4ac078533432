# One Criterion program for each folder here, named for the source folder that it tests.

pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC sim PkgConfig::criterion PkgConfig::zmq)
target_compile_definitions(test_support PUBLIC
  COLLOC_PROGRAM="$<TARGET_FILE:colloc>" COLLOC_SOURCE="${PROJECT_SOURCE_DIR}")

foreach(folder base core planner formats proto agent resource power host sim cli)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(test_${folder} ${sources} verdicts.c)
  target_link_libraries(test_${folder} PRIVATE test_support)
  add_dependencies(test_${folder} colloc)
  string(APPEND discovery "add_suites(${folder} \"$<TARGET_FILE:test_${folder}>\")\n")
endforeach()
file(GENERATE OUTPUT discovery.cmake CONTENT "${discovery}")
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES
  "${CMAKE_CURRENT_SOURCE_DIR}/suites.cmake;${CMAKE_CURRENT_BINARY_DIR}/discovery.cmake")

add_executable(test_teardown programs/bad_teardown.c verdicts.c)
target_link_libraries(test_teardown PRIVATE PkgConfig::criterion)
add_dependencies(test_base test_teardown)
add_test(NAME teardown COMMAND test_teardown)
set_tests_properties(teardown PROPERTIES WILL_FAIL TRUE)

add_executable(test_tenant programs/tenant.c)
add_dependencies(test_cli test_tenant)
target_compile_definitions(test_cli PRIVATE TENANT_PROGRAM="$<TARGET_FILE:test_tenant>")

add_library(skewed_clock MODULE programs/skewed_clock.c)
set_target_properties(skewed_clock PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "") # no sanitizers
target_compile_definitions(test_cli PRIVATE SKEWED_CLOCK="$<TARGET_FILE:skewed_clock>")
add_dependencies(test_cli skewed_clock)

add_test(NAME partition COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/partition.sh $<TARGET_FILE:colloc>)
add_test(NAME five_hosts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/five_hosts.sh ${PROJECT_BINARY_DIR})
set_tests_properties(partition five_hosts PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 90)

set(confirm_imports ${CMAKE_CURRENT_SOURCE_DIR}/hypervisor_samples.sh $<TARGET_FILE:colloc>)
add_test(NAME proxmox_example COMMAND ${confirm_imports})
add_test(NAME hypervisor_samples
  COMMAND ${confirm_imports} ${PROJECT_SOURCE_DIR}/../shared/data/exports)
set_tests_properties(proxmox_example hypervisor_samples PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

add_test(NAME kubernetes_sample
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kubernetes_sample.sh $<TARGET_FILE:colloc>)
set_tests_properties(kubernetes_sample PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)

add_test(NAME walkthrough COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/walkthrough.sh $<TARGET_FILE:colloc>)
set_tests_properties(walkthrough PROPERTIES TIMEOUT 120)

add_test(NAME releases COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/releases/open $<TARGET_FILE:colloc>)
set_tests_properties(releases PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
add_test(NAME links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links.sh)
add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(layers links install PROPERTIES TIMEOUT 120)

if(COLLOC_FUZZ)
  add_subdirectory(fuzz)
endif()
