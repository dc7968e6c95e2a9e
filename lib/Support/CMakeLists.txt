kabi_add_library(KABISupport
  Chip.cpp CrashSignals.cpp DiagnosticPrinter.cpp Guard.cpp Heap.cpp Nesting.cpp
  Output.cpp)
