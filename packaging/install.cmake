# What `cmake --install` puts where. docs/install.md lists it.

include(GNUInstallDirs)
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(staging ${PROJECT_BINARY_DIR}/generated/install)

install(TARGETS colloc)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The units name the program by its path, and the prefix is not known before now.
install(CODE "
  set(bindir [[${CMAKE_INSTALL_BINDIR}]])
  set(units [[${staging}/units]])
  include([[${packaging}/systemd/write_units.cmake]])")
install(DIRECTORY ${staging}/units/ DESTINATION lib/systemd/system)
install(FILES ${packaging}/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME colloc.conf)
