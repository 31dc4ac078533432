# Compiler settings for every target.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# No NDEBUG: assertions guard our own invariants, and stay on.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE COLLOC_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wundef -Wvla -Wno-missing-field-initializers -fstack-protector-strong)

if(COLLOC_WERROR)
  add_compile_options(-Werror)
endif()

if(COLLOC_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(COLLOC_SANITIZED)
  add_link_options(-fsanitize=address,undefined)
endif()

if(COLLOC_FUZZ AND NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND COLLOC_SANITIZE))
  message(FATAL_ERROR "COLLOC_FUZZ needs -DCMAKE_C_COMPILER=clang and -DCOLLOC_SANITIZE=ON")
endif()
