add_custom_target(KABIGeneratedHeaders)

kabi_tablegen(KABIDialectIncGen kabi/Dialect/KABIOps.td
  kabi/Dialect/KABIDialect.h.inc "-gen-dialect-decls -dialect=kabi"
  kabi/Dialect/KABIDialect.cpp.inc "-gen-dialect-defs -dialect=kabi"
  kabi/Dialect/KABIAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=kabi"
  kabi/Dialect/KABIAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=kabi"
  kabi/Dialect/KABITypes.h.inc "-gen-typedef-decls -typedefs-dialect=kabi"
  kabi/Dialect/KABITypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=kabi"
  kabi/Dialect/KABIOps.h.inc -gen-op-decls
  kabi/Dialect/KABIOps.cpp.inc -gen-op-defs)
kabi_tablegen(KABIEnumsIncGen kabi/Dialect/KABIBase.td
  kabi/Dialect/KABIEnums.h.inc -gen-enum-decls
  kabi/Dialect/KABIEnums.cpp.inc -gen-enum-defs)

add_dependencies(KABIGeneratedHeaders KABIDialectIncGen KABIEnumsIncGen)

foreach(folder Compiler Compiler/Program Conversion Target Transforms Transforms/Launch)
  cmake_path(GET folder FILENAME library)
  kabi_tablegen(KABI${library}IncGen kabi/${folder}/Passes.td
    kabi/${folder}/Passes.h.inc "-gen-pass-decls -name KABI${library}")
  add_dependencies(KABIGeneratedHeaders KABI${library}IncGen)
endforeach()

# These headers are also known by the names that follow them.
foreach(names Inspect/Disassembly/Statistics.h:Disassembly/Statistics.h
              Transforms/Launch/Passes.h:Launch/Passes.h)
  string(REGEX MATCH "(.*):(.*)" names ${names})
  file(CONFIGURE OUTPUT kabi/${CMAKE_MATCH_2} CONTENT "#include \"kabi/${CMAKE_MATCH_1}\"\n")
endforeach()
