# Canonicalizes MLIR in a CMake build. Load it with find_package(Canon).
#
#   mlir_canonicalize(NAME SOURCES FILE... [FLAGS FLAG...] [DEPENDS FILE...] [OUTPUT_DIR DIR] [COMPILER TOOL] [TRACE]
#                     [EXCLUDE_FROM_ALL])
#
# Adds the target NAME, which canonicalizes each source in a command of its own, and sets NAME_OUTPUTS to the outputs.
# docs/build-systems.md describes the arguments. With the SDK there is also canon_add_server(), in sdk/server.cmake.

find_program(CANON_OPT canon-opt
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../bazel-bin/client"
  DOC "The program that stands in for mlir-opt")
if(NOT CANON_OPT)
  set(Canon_FOUND FALSE)
  set(Canon_NOT_FOUND_MESSAGE "canon-opt was not found; put it on PATH, or set CANON_OPT")
  return()
endif()

# The SDK is a package of its own. The second place is that of a checkout.
get_filename_component(_canon_dir "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
if(EXISTS "${_canon_dir}/../../canon/src-${Canon_VERSION}/sdk/server.cmake")
  include("${_canon_dir}/../../canon/src-${Canon_VERSION}/sdk/server.cmake")
elseif(EXISTS "${_canon_dir}/../../sdk/server.cmake")
  include("${_canon_dir}/../../sdk/server.cmake")
else()
  function(canon_add_server tool)
    message(FATAL_ERROR "canon_add_server(${tool}) needs the SDK; install the package canon-dev")
  endfunction()
endif()
unset(_canon_dir)

# Sets `result` to the files that the flags after it name, as `--flag=FILE` or `--flag FILE` with one dash or two.
# Credentials are left out, because they change no output. defs.bzl has the same list of flags.
function(_canon_files_named_by result)
  set(file_flag "^--?(load-dialect-plugin|load-pass-plugin|pdl-patterns|transform-script)")
  set(files "")
  set(previous "")
  foreach(flag IN LISTS ARGN)
    if(previous MATCHES "${file_flag}$")
      set(flag "${previous}=${flag}")
    endif()
    set(previous "${flag}")
    if(NOT flag MATCHES "${file_flag}=(.+)")
      continue()
    endif()
    set(file "${CMAKE_MATCH_2}")
    # The dynamic loader searches its own folders for a plugin that is named without one.
    if(flag MATCHES "^--?load-[^/$]*$" AND NOT EXISTS "${CMAKE_CURRENT_BINARY_DIR}/${file}")
      continue()
    endif()
    # The command runs in the binary folder. A generator expression has no path yet.
    if(NOT file MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    endif()
    list(APPEND files "${file}")
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(mlir_canonicalize name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TRACE;EXCLUDE_FROM_ALL" "OUTPUT_DIR;COMPILER" "SOURCES;FLAGS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR
      "mlir_canonicalize(${name}) takes SOURCES, FLAGS, DEPENDS, OUTPUT_DIR, COMPILER, TRACE and EXCLUDE_FROM_ALL")
  endif()
  if(NOT arg_FLAGS)
    set(arg_FLAGS --canonicalize)
  endif()
  if(NOT arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR "${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  _canon_files_named_by(flag_files ${arg_FLAGS})

  # The outputs depend on the server too, since another build of it may rewrite differently.
  if(NOT arg_COMPILER)
    set(client "${CANON_OPT}")
    file(REAL_PATH "${CANON_OPT}" program)
    cmake_path(GET program PARENT_PATH programs)
    file(GLOB server "${programs}/canond" "${programs}/../server/canond")
  elseif(TARGET ${arg_COMPILER}-canond)
    set(client "$<TARGET_FILE_DIR:${arg_COMPILER}-canond>/canon-opt")
    set(server ${arg_COMPILER}-canond)
  else()
    message(FATAL_ERROR "mlir_canonicalize(${name}): call canon_add_server(${arg_COMPILER}) first")
  endif()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME path)
    foreach(base IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
      cmake_path(IS_PREFIX base "${source}" is_below)
      if(is_below)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${base}" OUTPUT_VARIABLE path)
      endif()
    endforeach()
    set(output "${arg_OUTPUT_DIR}/${path}")
    if(output IN_LIST outputs OR output STREQUAL source)
      message(FATAL_ERROR "mlir_canonicalize(${name}): ${source} would land on ${output}, which is taken")
    endif()
    list(APPEND outputs "${output}")

    set(trace "")
    set(trace_flag "")
    if(arg_TRACE)
      set(trace "${output}.trace.json")
      set(trace_flag "--trace-out=${trace}")
    endif()
    cmake_path(GET output PARENT_PATH folder)
    add_custom_command(
      OUTPUT "${output}" ${trace}
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${client}" ${arg_FLAGS} ${trace_flag} -o "${output}" "${source}"
      DEPENDS "${source}" "${CANON_OPT}" ${server} ${flag_files} ${arg_DEPENDS}
      COMMENT "Canonicalizing ${path}"
      VERBATIM)
  endforeach()

  set(all ALL)
  if(arg_EXCLUDE_FROM_ALL)
    set(all "")
  endif()
  add_custom_target(${name} ${all} DEPENDS ${outputs})
  set(${name}_OUTPUTS "${outputs}" PARENT_SCOPE)
endfunction()
