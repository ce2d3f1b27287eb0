cmake_minimum_required(VERSION 3.20)
project(sonde VERSION 0.1.0 LANGUAGES C)

option(SONDE_TESTS "Build the unit tests" OFF)
option(SONDE_FUZZ "Build sonde-fuzz, which needs clang" OFF)
option(SONDE_WERROR "Treat warnings as errors" OFF)
set(SONDE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The multiarch folder under every prefix, so that one build serves both `cmake --install` and the package.
if(CMAKE_LIBRARY_ARCHITECTURE AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
include(GNUInstallDirs)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# Leaving trailing members out of an initialiser is how this code asks for zeros.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wmissing-prototypes -Wno-missing-field-initializers)
# Assertions stay in every build: a broken invariant must not become a wrong figure.
add_compile_options(-UNDEBUG)
if(SONDE_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)

# The probe runs inside other people's programs, so it links libc alone, and comes before the sanitizers' options.
file(GLOB probe_sources CONFIGURE_DEPENDS src/probe/*.c)
add_library(sonde-probe SHARED ${probe_sources})
target_include_directories(sonde-probe PRIVATE src PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(sonde-probe PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
set(probe_versions "${PROJECT_SOURCE_DIR}/src/probe/versions.map")
target_link_options(sonde-probe PRIVATE -Wl,--no-undefined -Wl,-z,nodelete "-Wl,--version-script=${probe_versions}")
set_target_properties(sonde-probe PROPERTIES SOVERSION 1 C_VISIBILITY_PRESET hidden LINK_DEPENDS "${probe_versions}")

if(SONDE_SANITIZE)
  add_compile_options(-fsanitize=${SONDE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SONDE_SANITIZE})
elseif(CMAKE_BUILD_TYPE MATCHES "^Rel")
  # The program reads files from anywhere, often as root. These are Debian's own defences.
  add_compile_options(-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  add_link_options(-Wl,-z,relro,-z,now)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libisal libzstd libdw libelf sqlite3 libutf8proc nettle)
pkg_check_modules(LOADED REQUIRED libarchive libmicrohttpd) # loaded only when needed
find_library(LIBIBERTY iberty REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli/main\\.c|probe/[^/]*)$")
# Saved PyPTO buffers are read with the probe's own decoder.
list(APPEND core_sources src/probe/bytes.c src/probe/pypto_decode.c src/probe/pypto_rounds.c src/probe/pypto_tasks.c)
add_library(sonde_core STATIC ${core_sources})
target_include_directories(sonde_core PUBLIC src)
target_include_directories(sonde_core SYSTEM PUBLIC ${LOADED_INCLUDE_DIRS})
target_compile_definitions(sonde_core PUBLIC SONDE_VERSION="${PROJECT_VERSION}")
# A relative path, so that an installation can be moved.
file(RELATIVE_PATH libraries_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_source_files_properties(src/record/sources/pjrt/pjrt.c PROPERTIES
  COMPILE_DEFINITIONS SONDE_LIBRARIES_FROM_PROGRAM="${libraries_from_program}")
target_link_libraries(sonde_core PUBLIC PkgConfig::LIBRARIES ${LIBIBERTY} ${CMAKE_DL_LIBS} Threads::Threads m)

include(cmake/embed.cmake)
file(GLOB_RECURSE embedded_scripts CONFIGURE_DEPENDS src/*.py src/*.sh src/*.zsh)
file(GLOB embedded_web CONFIGURE_DEPENDS web/*.js web/*.css)
sonde_embed(sonde_core ${embedded_scripts} ${embedded_web})
sonde_embed_folder(sonde_core page_files "${CMAKE_CURRENT_SOURCE_DIR}/web/page")

add_executable(sonde src/cli/main.c)
target_link_libraries(sonde PRIVATE sonde_core)
add_dependencies(sonde sonde-probe)

if(SONDE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()

if(SONDE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/install.cmake)
