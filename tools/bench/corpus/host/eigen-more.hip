#include "../eigen-more.hip"
#include "recorder.h"

extern "C" void launchAll() {
  GpuStreamDevice stream;
  GpuDevice d(&stream);
  Rows<double, 0> total(fresh);
  Rows<double, 1> line(fresh, 1000);
  Rows<double, 2> a(fresh, 1000, 1000), b(fresh, 1000, 1000);
  Rows<double, 5> big(fresh, 12, 20, 14, 10, 30);
  Rows<double, 5> other(fresh, 12, 20, 14, 10, 30);
  Rows<int, 2> labels(fresh, 1000, 1000);
  // The driver takes one array for a permutation, for factors and for bounds,
  // and no value suits all three.
  array<int, 2> twos{2, 3}, swap{1, 0};
  array<int, 5> factors{2, 1, 3, 1, 2};
  a.device(d) = (a - b).square() * 2. + b.abs();
  a.device(d) = b.cwiseMax(2.).cwiseMin(a);
  a.device(d) = labels.cast<double>() / b;
  a.device(d) = b.sqrt() + line.reshape(array<int, 2>{1000, 1000});
  a.device(d) = b.broadcast(twos) * a.shuffle(swap);
  a.device(d) = b.inflate(twos);
  a.device(d) = b.cumprod(0);
  a.chip<0>(1).device(d) = line * 2.;
  a.stride(twos).device(d) = b;
  big.device(d) = other.shuffle(array<int, 5>{2, 0, 4, 1, 3});
  big.device(d) = other.broadcast(factors);
  big.device(d) =
      other.stridedSlice(factors, array<int, 5>{12, 20, 14, 10, 30}, factors);
  line.device(d) = a.mean(array<int, 1>{1});
  line.device(d) = (a * b).minimum(array<int, 1>{1});
  total.device(d) = (a * b).sum();
  labels.device(d) = (a < b).cast<int>();
}
