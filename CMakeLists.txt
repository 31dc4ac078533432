cmake_minimum_required(VERSION 3.22)
project(colloc VERSION 0.1.0 LANGUAGES C)

option(COLLOC_WERROR "Treat warnings as errors" OFF)
option(COLLOC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(COLLOC_FUZZ "Build the libFuzzer targets; needs clang and COLLOC_SANITIZE" OFF)
option(COLLOC_TESTS "Build the tests and benchmarks" ON)

include(cmake/flags.cmake)
include(cmake/folders.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(microhttpd REQUIRED libmicrohttpd)
pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(GLPK_LIBRARY glpk REQUIRED)

include(cmake/protobuf.cmake)
include(cmake/web.cmake)

# A folder includes only from the groups above its own.
colloc_folder(base m)

colloc_folder(core base)

colloc_folder(planner core ${GLPK_LIBRARY} Threads::Threads)
colloc_folder(formats core web ${CSV_LIBRARY} PkgConfig::jansson PkgConfig::sodium PkgConfig::zlib)
colloc_folder(proto core wire PkgConfig::sodium)

colloc_folder(agent proto)
colloc_folder(resource proto)
colloc_folder(coordinator proto)
colloc_folder(power proto)

colloc_folder(host agent resource coordinator power formats planner
              PkgConfig::sqlite PkgConfig::inih Threads::Threads ${CMAKE_DL_LIBS})
# These two are loaded late: host/late_library.h
target_include_directories(host PUBLIC ${zmq_INCLUDEDIR} ${microhttpd_INCLUDEDIR})

colloc_folder(sim host planner)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(colloc ${cli_sources})
target_link_libraries(colloc PRIVATE sim PkgConfig::popt)

include(packaging/install.cmake)

if(COLLOC_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
