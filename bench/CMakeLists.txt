# Each NAME.c here becomes the program bench/NAME in the build folder.

file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE sim)
endforeach()

target_link_libraries(bench_node PRIVATE PkgConfig::zmq)
target_sources(bench_node PRIVATE parts/daemons.c)
target_sources(bench_placements PRIVATE parts/daemons.c)
target_sources(bench_workloads PRIVATE parts/daemons.c parts/yard.c)
target_sources(bench_churn PRIVATE parts/daemons.c parts/yard.c)
