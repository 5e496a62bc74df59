# Compiles the server's sources against the caller's MLIR. The folders are the only list of those sources.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../core/hooks/hooks.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/generate.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")

# Adds canon-objects, which is the same for all the tools of a project.
function(_canon_add_shared_objects)
  if(TARGET canon-objects)
    return()
  endif()
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  cmake_path(NORMAL_PATH root)
  add_library(canon-objects OBJECT EXCLUDE_FROM_ALL)
  _canon_link_libraries(canon-objects)
  _canon_set_compile_flags(canon-objects "${root}")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${root}"
    "${root}/core/*.cc" "${root}/proto/*.cc" "${root}/server/*.cc" "${root}/support/*.cc")
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$|/testing/")
  # These depend on the tool, and are added below.
  list(FILTER sources EXCLUDE REGEX "^core/hooks/|^core/passes/(spirv_requirements|transform_library)\\.cc")
  # The caller has the main(), and does the registering.
  list(REMOVE_ITEM sources server/main.cc core/ir/dialects.cc core/passes/upstream_passes.cc)
  list(APPEND sources sdk/serve.cc sdk/without/upstream_dialects.cc sdk/without/upstream_passes.cc)
  if(NOT CANON_WITH_POSTGRESQL)
    list(FILTER sources EXCLUDE REGEX "^server/store/postgres")
    list(APPEND sources sdk/without/postgres.cc)
  endif()

  # Parsing MLIR's headers takes longer than most files do, so each folder is compiled as one unit.
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    target_sources(canon-objects PRIVATE "${root}/${source}")
    set_source_files_properties("${root}/${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(canon-objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

  _canon_generate_sources("${root}" "${CMAKE_BINARY_DIR}/canon/.generated" generated)
  target_sources(canon-objects PRIVATE ${generated})
  # CLI11 and Protocol Buffers use dynamic_cast. These files derive from no class of MLIR's, so they can have RTTI.
  set_source_files_properties(${generated} "${root}/server/flags.cc" PROPERTIES COMPILE_OPTIONS -frtti)
endfunction()

# Adds `target`, with the sources and the libraries that depend on how `tool` links MLIR.
function(_canon_add_tool_objects tool target)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  cmake_path(NORMAL_PATH root)
  file(GLOB hooks CONFIGURE_DEPENDS "${root}/core/hooks/*.cc")
  list(FILTER hooks EXCLUDE REGEX "_test\\.cc$")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${hooks})
  _canon_set_compile_flags(${target} "${root}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)

  _canon_find_linked(${tool} linked)
  set(monolith ${linked})
  list(FILTER monolith INCLUDE REGEX "^(-l)?MLIR$|/libMLIR\\.so")
  if(monolith)
    # An archive beside it would bring a second copy of MLIR's registries.
    target_link_libraries(${target} PUBLIC MLIR LLVM)
  else()
    target_link_libraries(${target} PUBLIC MLIRAsmParser MLIRBytecodeReader MLIRBytecodeWriter MLIRFunctionInterfaces
      MLIRIR MLIROptLib MLIRParser MLIRPass MLIRPDLDialect MLIRPluginsLib MLIRRewrite MLIRSideEffectInterfaces
      MLIRSupport MLIRTransforms MLIRTransformUtils)
  endif()

  foreach(pair IN ITEMS MLIRSPIRVDialect:spirv_requirements.cc MLIRTransformDialect:transform_library.cc)
    string(REPLACE ":" ";" pair "${pair}")
    list(POP_FRONT pair library source)
    if(monolith OR library IN_LIST linked)
      target_sources(${target} PRIVATE "${root}/core/passes/${source}")
    else()
      target_sources(${target} PRIVATE "${root}/sdk/without/${source}")
    endif()
  endforeach()
  get_target_property(type MLIRIR TYPE)
  if(NOT monolith AND type STREQUAL "STATIC_LIBRARY")
    canon_link_hooks(${target} STATIC)
  else()
    canon_link_hooks(${target} SHARED)
  endif()
  set_property(TARGET ${target} PROPERTY CANON_LINKED "${linked}")
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _canon_check_linked ${tool} ${target})")
  _canon_match_trait_names(${target})
endfunction()

# A library that the project defines after the tool's folder may bring in more of MLIR.
function(_canon_check_linked tool target)
  get_property(known TARGET ${target} PROPERTY CANON_LINKED)
  _canon_find_linked(${tool} late)
  list(REMOVE_ITEM late "" ${known})
  list(FILTER late INCLUDE REGEX "^(-l)?MLIR$|/libMLIR\\.so|^MLIR(SPIRV|Transform)Dialect$")
  if(late AND NOT "MLIR" IN_LIST known)
    message(FATAL_ERROR "canon_add_server(${tool}): a library that is defined later links ${late}; "
      "link ${tool} to that too, or add the folders of its libraries before its own")
  endif()
endfunction()

# GCC is the default compiler on systems whose MLIR was built with Clang. See gcc_trait_names.cc.
function(_canon_match_trait_names target)
  get_target_property(is_imported MLIRIR IMPORTED)
  if(NOT is_imported OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  get_target_property(library MLIRIR LOCATION)
  file(STRINGS "${library}" clangs_name REGEX "OpTrait::IsIsolatedFromAbove<Empty>" LIMIT_COUNT 1)
  if(NOT clangs_name)
    return()
  endif()
  message(WARNING "This MLIR was built with Clang, and does not see the traits of ops that GCC compiles. The server "
    "makes up for that and your tool does not, so the two may differ. Set CMAKE_CXX_COMPILER to Clang.")
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gcc_trait_names.cc")
  target_link_options(${target} PUBLIC
    LINKER:--wrap=_ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
endfunction()

# Sets `result` to all that `target` links, directly or not.
function(_canon_find_linked target result)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(linked "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" library "${library}")
    if(NOT library IN_LIST linked)
      list(APPEND linked "${library}")
      if(TARGET "${library}")
        get_property(more TARGET "${library}" PROPERTY INTERFACE_LINK_LIBRARIES)
        get_property(private TARGET "${library}" PROPERTY LINK_LIBRARIES)
        list(APPEND pending ${more} ${private})
      endif()
    endif()
  endwhile()
  set(${result} "${linked}" PARENT_SCOPE)
endfunction()

# These come after the project's own flags, and so override them.
function(_canon_set_compile_flags target root)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON)
  # The project may have a folder called core or support too.
  target_include_directories(${target} BEFORE PRIVATE
    "${root}" "${root}/sdk/include" "${CMAKE_BINARY_DIR}/canon/.generated")
  target_include_directories(${target} SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  separate_arguments(definitions UNIX_COMMAND "${LLVM_DEFINITIONS}")
  # The project's warnings are for its own code. CLI11 and spdlog throw, but never through MLIR.
  target_compile_options(${target} PRIVATE ${definitions} -w -fexceptions)
  # MLIR's headers must be read as they were when it was built.
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${target} PRIVATE -fno-rtti)
  endif()
  if(LLVM_ENABLE_ASSERTIONS OR LLVM_BUILD_TYPE STREQUAL "Debug")
    target_compile_options(${target} PRIVATE -UNDEBUG)
  else()
    target_compile_options(${target} PRIVATE -DNDEBUG)
  endif()
  # A project that builds MLIR itself generates some of its headers.
  if(TARGET mlir-headers)
    add_dependencies(${target} mlir-headers)
  endif()
endfunction()
