global int everyones, firsts;
kernel void first(void) { firsts = everyones++; }
#define KERNEL(name) kernel void name(void) { ++everyones; }
KERNEL(k1) KERNEL(k2) KERNEL(k3) KERNEL(k4)
