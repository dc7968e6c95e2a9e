kabi_add_library(KABISupport DiagnosticPrinter.cpp Nesting.cpp Output.cpp)
