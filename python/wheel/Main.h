//===- Main.h - Makes a tool's main a function of the library ---*- C++ -*-===//
//
// The build includes this first, with `main` defined as the function's name.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_PYTHON_WHEEL_MAIN_H
#define KABI_PYTHON_WHEEL_MAIN_H

extern "C" int main(int argc, char **argv);

#endif // KABI_PYTHON_WHEEL_MAIN_H
