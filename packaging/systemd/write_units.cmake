# Fills in each *.service.in here, into the folder `units`. CMake's own @NAME@ would take systemd's
# groups of system calls for variables.

cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
set(program "${bindir}/colloc")
if(program MATCHES " ")
  set(program "\"${program}\"")
endif()
file(READ ${CMAKE_CURRENT_LIST_DIR}/daemon.inc daemon)
file(READ ${CMAKE_CURRENT_LIST_DIR}/sandbox.inc sandbox)

file(GLOB templates ${CMAKE_CURRENT_LIST_DIR}/*.service.in)
foreach(template IN LISTS templates)
  file(READ ${template} text)
  foreach(part program daemon sandbox)
    string(STRIP "${${part}}" value)
    string(REPLACE "%{${part}}" "${value}" text "${text}")
  endforeach()
  cmake_path(GET template STEM LAST_ONLY name)
  file(WRITE ${units}/${name} "${text}")
endforeach()
