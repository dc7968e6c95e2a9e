// Instantiates Eigen Tensor GPU kernels; the kernels and evaluators are
// Eigen's.
#define EIGEN_USE_GPU
#define EIGEN_USE_HIP
#include <hip/hip_runtime.h>
#include <unsupported/Eigen/CXX11/Tensor>
using namespace Eigen;
template <int N>
using T = TensorMap<Tensor<float, N>>;
template <int N>
using A = array<Index, N>;
void go(GpuDevice &d, T<1> &v, T<1> &w, T<2> &m, T<2> &n, T<3> &a, T<3> &b,
        T<3> &c, T<4> &x, T<4> &y, T<0> &s, TensorMap<Tensor<Index, 2>> &am,
        A<1> i1, A<2> i2, A<3> i3, A<3> j3, A<4> i4, A<4> j4, float f) {
  v.device(d) = w * f + v;
  a.device(d) = b + c;
  x.device(d) = x * y + y * f;
  a.device(d) = b.tanh();
  a.device(d) = (b > c).select(b, c * f);
  a.device(d) = a.constant(f);
  a.device(d) = b.broadcast(i3);
  x.device(d) = y.shuffle(i4);
  x.device(d) = y.slice(i4, j4);
  a.slice(i3, j3).device(d) = b;
  m.device(d) = a.chip<1>(3);
  a.device(d) = b.stride(i3);
  a.device(d) = b.reverse(array<bool, 3>{true, false, true});
  a.device(d) = b.concatenate(c, 1);
  a.device(d) = b.pad(array<std::pair<Index, Index>, 3>{});
  m.device(d) = a.sum(i1);
  s.device(d) = a.maximum();
  am.device(d) = a.argmax(1);
  a.device(d) = b.cumsum(1);
  m.device(d) =
      m.contract(n, array<IndexPair<Index>, 1>{IndexPair<Index>(1, 0)});
  a.device(d) = b.convolve(w, i1);
  a.device(d) = b.convolve(m, i2);
  x.device(d) = a.extract_image_patches(3, 3);
}
