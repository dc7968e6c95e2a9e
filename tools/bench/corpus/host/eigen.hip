#include "../eigen.hip"
#include "recorder.h"

extern "C" void launchAll() {
  GpuStreamDevice stream;
  GpuDevice d(&stream);
  T<0> s(fresh);
  T<1> v(fresh, 1000000), w(fresh, 1000000), taps(fresh, 7);
  T<2> m(fresh, 1000, 1000), n(fresh, 1000, 1000), window(fresh, 7, 4);
  T<3> a(fresh, 96, 100, 104), b(fresh, 96, 100, 104), c(fresh, 96, 100, 104);
  T<4> x(fresh, 48, 40, 24, 22), y(fresh, 48, 40, 24, 22);
  TensorMap<Tensor<Index, 2>> am(fresh, 96, 104);
  go(d, v, taps, window, n, a, b, c, x, y, s, am, {1}, {0, 1}, {2, 3, 2},
     {88, 90, 92}, {2, 0, 3, 1}, {40, 36, 20, 20}, 2);
  // The driver gives these the operands of its convolutions, which are small.
  v.device(d) = w * 2.f + v;
  m.device(d) =
      m.contract(n, array<IndexPair<Index>, 1>{IndexPair<Index>(1, 0)});
}
