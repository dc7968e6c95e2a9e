// A translation unit with one kernel, called NAME, that needs no HIP headers.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long,
                               void *);

__attribute__((global)) void NAME(float *out, char flag, float value) {
  if (flag)
    *out = value;
}
