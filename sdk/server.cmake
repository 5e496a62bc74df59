# Puts a compiler's opt tool behind canond. find_package(Canon) loads this file.
#
#   canon_add_server(TOOL)
#
# Adds the target TOOL-canond, which is built along with TOOL. It fills the folder canon/TOOL of the build tree with the
# compiler's canond and its clients. docs/own-compiler.md is the guide.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/objects.cmake")

# For a compiler whose main() is in a library, which then needs canon/serve.h too.
add_library(Canon::Headers INTERFACE IMPORTED GLOBAL)
target_include_directories(Canon::Headers INTERFACE "${CMAKE_CURRENT_LIST_DIR}/include")

function(canon_add_server tool)
  _canon_check_tool(${tool} ${ARGN})
  set(server ${tool}-canond)
  set(folder "${CMAKE_BINARY_DIR}/canon/${tool}")
  set(sdk "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  target_include_directories(${tool} PRIVATE "${sdk}/include")

  _canon_add_shared_objects()
  _canon_add_clients(${tool} "${folder}")

  # The server is a second program from the tool's sources, so that the tool itself gains no dependency.
  add_executable(${server} EXCLUDE_FROM_ALL)
  set_target_properties(${server} PROPERTIES
    OUTPUT_NAME canond
    RUNTIME_OUTPUT_DIRECTORY "$<1:${folder}>"  # The expression keeps a folder for the configuration out of the path.
    BUILD_WITH_INSTALL_RPATH OFF
    # A client sees that the compiler was rebuilt by this file alone, so a new shared library must renew it.
    LINK_DEPENDS_NO_SHARED OFF)
  add_dependencies(${server} ${tool}-canon-clients)
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET ${server} POST_BUILD
      COMMAND "${CMAKE_COMMAND}" "-DSERVER=${folder}/canond" -DTOOL=${tool} -P "${sdk}/check_server.cmake" VERBATIM)
  endif()

  # The tool may get more sources and libraries below this call.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _canon_finish_server ${tool})")
endfunction()

function(_canon_check_tool tool)
  if(ARGN)
    set(problem "it takes one argument")
  elseif(NOT TARGET MLIRIR)
    set(problem "call find_package(MLIR) first")
  elseif(NOT TARGET ${tool})
    set(problem "there is no such target")
  else()
    get_target_property(type ${tool} TYPE)
    get_target_property(home ${tool} SOURCE_DIR)
    get_target_property(is_imported ${tool} IMPORTED)
    if(NOT type STREQUAL "EXECUTABLE" OR is_imported)
      set(problem "the target must be an executable of this project")
    elseif(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      set(problem "call it in ${home}, whose flags the tool is built with")
    else()
      return()
    endif()
  endif()
  message(FATAL_ERROR "canon_add_server(${tool}): ${problem}")
endfunction()

# A client starts the canond beside it, and follows links to find its own folder. So these must be copies.
function(_canon_add_clients tool folder)
  file(REAL_PATH "${CANON_OPT}" canon_opt)
  cmake_path(REPLACE_FILENAME canon_opt canon OUTPUT_VARIABLE canon)
  if(NOT EXISTS "${canon}")
    message(FATAL_ERROR "canon_add_server(${tool}): there is no canon beside ${canon_opt}")
  endif()
  get_target_property(name ${tool} OUTPUT_NAME)
  if(NOT name)
    set(name ${tool})
  endif()
  add_custom_command(
    OUTPUT "${folder}/canon" "${folder}/canon-opt" "${folder}/canond.name" "${folder}/${name}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${canon}" "${canon_opt}" "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink canon-opt "${folder}/${name}"
    COMMAND "${CMAKE_COMMAND}" -E echo ${tool} > "${folder}/canond.name"
    # The SDK's path has its version, so an upgrade changes this rule.
    COMMAND "${CMAKE_COMMAND}" -E true "${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    DEPENDS "${canon}" "${canon_opt}"
    COMMENT "Copying the clients of ${tool}"
    VERBATIM)
  add_custom_target(${tool}-canon-clients DEPENDS "${folder}/canon")
endfunction()

function(_canon_finish_server tool)
  set(server ${tool}-canond)
  foreach(property IN ITEMS
      SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_FLAGS COMPILE_OPTIONS CXX_EXTENSIONS
      CXX_STANDARD POSITION_INDEPENDENT_CODE PRECOMPILE_HEADERS PRECOMPILE_HEADERS_REUSE_FROM BUILD_RPATH ENABLE_EXPORTS
      LINK_DIRECTORIES LINK_FLAGS LINK_LIBRARIES LINK_OPTIONS)
    get_property(value TARGET ${tool} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(TARGET ${server} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_property(generators TARGET ${tool} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(generators)
    add_dependencies(${server} ${generators})
  endif()
  # Whatever builds the tool, such as a lit target, must not leave an older server behind.
  add_dependencies(${tool} ${server})

  _canon_add_tool_objects(${tool} ${tool}-canon-objects)
  target_link_libraries(${server} PRIVATE canon-objects ${tool}-canon-objects)
  # The cache tells builds apart by it.
  target_link_options(${server} PRIVATE LINKER:--build-id=sha1)
endfunction()
