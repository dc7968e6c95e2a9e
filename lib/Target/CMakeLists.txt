kabi_add_mlir_library(KABITarget
  Backend.cpp
  BackendPasses.cpp
  Boundary/BodyUses.cpp
  Boundary/Boundary.cpp
  Boundary/Graft.cpp
  Boundary/StandIn.cpp
  CrowdedLoops.cpp
  DeviceLibs.cpp
  DynamicStack.cpp
  Emit.cpp
  Import.cpp
  KnownSplits.cpp
  LateWorkarounds.cpp
  LaunchPlan.cpp
  LibraryControls.cpp
  LibraryFiles.cpp
  LinkDeviceLibs.cpp
  LLVMUses.cpp
  Modules.cpp
  OptimizeBodies.cpp
  OptimizerHooks.cpp
  RaiseSlice.cpp
  Retarget.cpp
  Serialize.cpp
  SourceSignature.cpp
  Translate.cpp
  Units.cpp
  Workarounds.cpp
  WrappingIndices.cpp
  LINK KABIConversion KABILLVMIR KABIObject KABIRuntime)
file(GLOB device_libs ${KABI_DEVICE_LIBS_BITCODE}/*.bc)
set_source_files_properties(LibraryFiles.cpp PROPERTIES
  COMPILE_DEFINITIONS KABI_DEVICE_LIBS_BITCODE="${KABI_DEVICE_LIBS_BITCODE}"
  OBJECT_DEPENDS "${device_libs}")

# A binary that uses KABITarget lists one of the following after it.

kabi_add_library(KABISpawnedLld LldSpawned.cpp LINK KABISharedLLVM)
target_compile_definitions(KABISpawnedLld PRIVATE
  KABI_LLD_PATH="${LLVM_TOOLS_BINARY_DIR}/ld.lld")

# lld initialises every backend, and names Polly, for link-time optimisation,
# which kabi never asks of it. Empty definitions keep them out of the binary.
function(kabi_add_lld name llvm)
  set(unused ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM unused AMDGPU ${ARGN})
  set(stubs "void getPollyPluginInfo() {}\n")
  foreach(backend IN LISTS unused)
    foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
      string(APPEND stubs "extern \"C\" void LLVMInitialize${backend}${part}() {}\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${name}/UnusedBackends.inc CONTENT "${stubs}")
  kabi_add_library(${name} LldInProcess.cpp LINK ${llvm})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(create_buffer _ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj)
  set(reset_options _ZN4llvm2cl25ResetAllOptionOccurrencesEv)
  target_compile_definitions(${name} PRIVATE
    KABI_CREATE_BUFFER="${create_buffer}" KABI_RESET_OPTIONS="${reset_options}")
  target_link_options(${name} INTERFACE
    LINKER:--wrap=${create_buffer},--wrap=${reset_options})
endfunction()

kabi_add_lld(KABIStaticLld KABIStaticLLVM)
# For binaries that also run kernels on the CPU.
kabi_add_lld(KABIStaticLldWithHost KABIStaticLLVM ${LLVM_NATIVE_ARCH})

# Starting ld.lld takes several times as long as compiling a small module. The
# host may have an lld too, so this one exports nothing.
kabi_add_lld(KABISharedLld KABISharedLLVM)
target_link_libraries(KABISharedLld PUBLIC ${lld_archives} z zstd)
target_link_options(KABISharedLld INTERFACE "$<INSTALL_INTERFACE:${use_lld}>"
  LINKER:--exclude-libs=liblldELF.a:liblldCommon.a:libKABISharedLld.a)
