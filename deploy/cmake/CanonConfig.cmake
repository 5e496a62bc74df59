# Canonicalizes MLIR in a CMake build. Load it with find_package(Canon).
#
#   mlir_canonicalize(NAME SOURCES FILE... [FLAGS FLAG...] [OUTPUT_DIR DIR] [TRACE] [EXCLUDE_FROM_ALL])
#
# Adds the target NAME, which canonicalizes each source in a command of its own. An output has its source's path below
# the current source or binary folder, and lies in OUTPUT_DIR, by default NAME in the current binary folder. With TRACE,
# OUTPUT.trace.json lies beside it. FLAGS are those of canon-opt, by default --canonicalize. NAME_OUTPUTS is set to the
# outputs.

find_program(CANON_OPT canon-opt
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../bazel-bin/client"
  DOC "The program that stands in for mlir-opt")
if(NOT CANON_OPT)
  set(Canon_FOUND FALSE)
  set(Canon_NOT_FOUND_MESSAGE "canon-opt was not found; put it on PATH, or set CANON_OPT")
  return()
endif()

function(mlir_canonicalize name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TRACE;EXCLUDE_FROM_ALL" "OUTPUT_DIR" "SOURCES;FLAGS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "mlir_canonicalize(${name}) takes SOURCES, FLAGS, OUTPUT_DIR, TRACE and EXCLUDE_FROM_ALL")
  endif()
  if(NOT arg_FLAGS)
    set(arg_FLAGS --canonicalize)
  endif()
  if(NOT arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR "${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  # Another server may give another output.
  file(REAL_PATH "${CANON_OPT}" program)
  cmake_path(GET program PARENT_PATH programs)
  file(GLOB server "${programs}/canond" "${programs}/../server/canond")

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
      COMMAND "${CANON_OPT}" ${arg_FLAGS} ${trace_flag} -o "${output}" "${source}"
      DEPENDS "${source}" "${CANON_OPT}" ${server}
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
