# canon_link_hooks(TARGET [SHARED|STATIC])
#
# Sets the flags that make MLIR call our hooks. TARGET compiles hooks.cc, and passes the link flags on to whatever
# links it. The second argument says how MLIR is linked. Without it, that is read from TARGET's libraries, so call
# this after target_link_libraries.

include_guard(GLOBAL)

function(canon_link_hooks target)
  set(linkage "${ARGN}")
  if(NOT linkage)
    _canon_find_mlir_linkage(${target} linkage)
  endif()
  _canon_read_hooked_symbols(symbols)

  if(linkage STREQUAL "SHARED")
    list(TRANSFORM symbols PREPEND "LINKER:--export-dynamic-symbol=")
  elseif(linkage STREQUAL "STATIC")
    list(TRANSFORM symbols PREPEND "LINKER:--wrap=")
    target_compile_definitions(${target} PRIVATE CANON_WRAP_HOOKS)
  else()
    message(FATAL_ERROR "canon_link_hooks takes SHARED or STATIC, not '${linkage}'")
  endif()
  target_link_options(${target} PUBLIC ${symbols})
endfunction()

# hooks.cc is the only list of the symbols.
function(_canon_read_hooked_symbols result)
  set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hooks.cc")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" text)
  # A long symbol is split into several literals.
  string(REGEX REPLACE "\"[ \n]+\"" "" text "${text}")
  string(REGEX MATCHALL "\"_Z[A-Za-z0-9_]+" symbols "${text}")
  string(REPLACE "\"" "" symbols "${symbols}")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

# A program that links libMLIR.so may link some of MLIR's archives too, so the shared library decides.
function(_canon_find_mlir_linkage target result)
  set(${result} SHARED PARENT_SCOPE)
  get_target_property(pending ${target} LINK_LIBRARIES)
  set(seen "")
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library "${library}")
    if(library STREQUAL "MLIR" OR library MATCHES "libMLIR\\.so")
      return()
    elseif(TARGET "${library}" AND NOT library IN_LIST seen)
      list(APPEND seen "${library}")
      get_target_property(more "${library}" INTERFACE_LINK_LIBRARIES)
      if(more)
        list(APPEND pending ${more})
      endif()
    endif()
  endwhile()
  get_target_property(type MLIRIR TYPE)
  if("MLIRIR" IN_LIST seen AND type STREQUAL "STATIC_LIBRARY")
    set(${result} STATIC PARENT_SCOPE)
  endif()
endfunction()
