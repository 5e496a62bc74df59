# Finds the libraries that the server needs besides MLIR.

include_guard(GLOBAL)
include(CheckCXXSourceCompiles)

function(_canon_link_libraries target)
  _canon_ask_pkg_config(--cflags compile_flags)
  _canon_ask_pkg_config(--libs link_flags)
  target_compile_options(${target} PRIVATE ${compile_flags})
  _canon_link_mimalloc(${target})
  # Reflection has no file for pkg-config. Of the others, most are not needed, and each would be slow to load.
  target_link_libraries(${target} PRIVATE
    -Wl,--push-state,--as-needed grpc++_reflection ${link_flags} -Wl,--pop-state ${CMAKE_DL_LIBS} -pthread)

  find_path(CANON_LIBPQ_INCLUDE_DIR postgresql/libpq-fe.h)
  find_library(CANON_LIBPQ pq)
  set(has_libpq OFF)
  if(CANON_LIBPQ_INCLUDE_DIR AND CANON_LIBPQ)
    set(has_libpq ON)
  endif()
  option(CANON_WITH_POSTGRESQL "Let canond store its runs in PostgreSQL" ${has_libpq})
  if(CANON_WITH_POSTGRESQL)
    if(NOT has_libpq)
      message(FATAL_ERROR "CANON_WITH_POSTGRESQL is on, but libpq was not found; install libpq-dev")
    endif()
    target_include_directories(${target} SYSTEM PRIVATE "${CANON_LIBPQ_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE "${CANON_LIBPQ}")
  endif()
endfunction()

# One query about gRPC takes seconds, and CMake's own module makes dozens.
function(_canon_ask_pkg_config option result)
  if(DEFINED CACHE{CANON_PKG_CONFIG${option}})
    set(${result} $CACHE{CANON_PKG_CONFIG${option}} PARENT_SCOPE)
    return()
  endif()
  find_program(PKG_CONFIG_EXECUTABLE NAMES pkg-config pkgconf REQUIRED)
  execute_process(
    COMMAND "${PKG_CONFIG_EXECUTABLE}" ${option} absl_cleanup absl_flat_hash_map absl_flat_hash_set absl_statusor
      absl_str_format absl_strings absl_synchronization absl_time CLI11 grpc++ libseccomp libzstd prometheus-cpp-pull
      protobuf spdlog sqlite3 z3
    OUTPUT_VARIABLE flags ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "canond needs the libraries that the package canon-dev depends on:\n${errors}")
  endif()
  separate_arguments(flags UNIX_COMMAND "${flags}")
  set(CANON_PKG_CONFIG${option} "${flags}" CACHE INTERNAL "")
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# It only makes the server faster. A sanitizer has its own malloc, and other versions lack the options that we set.
function(_canon_link_mimalloc target)
  set(CMAKE_REQUIRED_LIBRARIES mimalloc)
  check_cxx_source_compiles("#include <mimalloc.h>
    int main() { mi_option_set(mi_option_segment_decommit_delay, 0); }" CANON_HAS_MIMALLOC)
  get_directory_property(options COMPILE_OPTIONS)
  if(CANON_HAS_MIMALLOC AND NOT "${CMAKE_CXX_FLAGS} ${options}" MATCHES "-fsanitize")
    target_compile_definitions(${target} PRIVATE CANON_MIMALLOC)
    target_link_libraries(${target} PRIVATE mimalloc)
  endif()
endfunction()
