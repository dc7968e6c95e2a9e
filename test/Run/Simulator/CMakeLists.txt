kabi_add_unit_test(ExecutionTest
  FaultTest.cpp
  GroupTest.cpp
  Harness.cpp
  ReferenceTest.cpp
  ValueTest.cpp
  LINK KABISimulator KABISharedLLVM)
