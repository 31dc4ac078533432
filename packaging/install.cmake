# What `cmake --install` puts where. docs/install.md lists it.

include(GNUInstallDirs)
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(staging ${PROJECT_BINARY_DIR}/generated/install)

install(TARGETS colloc)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES ${packaging}/man/colloc.ini.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES ${packaging}/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME colloc.conf)

install(FILES ${packaging}/completion/colloc.zsh
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _colloc)
install(FILES ${packaging}/completion/colloc.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME colloc)
install(FILES ${packaging}/completion/colloc.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# The units name the program by its path, which is not known before now. The staging folder goes
# again, since it may be root's.
install(CODE "
  set(bindir [[${CMAKE_INSTALL_BINDIR}]])
  set(units [[${staging}/units]])
  include([[${packaging}/systemd/write_units.cmake]])
  execute_process(COMMAND [[$<TARGET_FILE:colloc>]] manual [[${packaging}/man/colloc.1]]
                          --out [[${staging}/man1]] COMMAND_ERROR_IS_FATAL ANY)")
install(DIRECTORY ${staging}/units/ DESTINATION lib/systemd/system)
install(DIRECTORY ${staging}/man1 TYPE MAN)
install(CODE "file(REMOVE_RECURSE [[${staging}]])")
