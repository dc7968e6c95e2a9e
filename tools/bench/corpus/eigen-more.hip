// Other Eigen instantiations than those that kabi was tuned on.
#define EIGEN_USE_GPU
#define EIGEN_USE_HIP
#include <hip/hip_runtime.h>
#include <unsupported/Eigen/CXX11/Tensor>
using namespace Eigen;

template <typename Scalar, int Rank>
using Rows = TensorMap<Tensor<Scalar, Rank, RowMajor, int>>;

void instantiate(GpuDevice &device, Rows<double, 0> &total,
                 Rows<double, 1> &line, Rows<double, 2> &a, Rows<double, 2> &b,
                 Rows<double, 5> &big, Rows<double, 5> &other,
                 Rows<int, 2> &labels, array<int, 1> one, array<int, 2> two,
                 array<int, 5> five, double scale) {
  a.device(device) = (a - b).square() * scale + b.abs();
  a.device(device) = b.cwiseMax(scale).cwiseMin(a);
  a.device(device) = labels.cast<double>() / b;
  a.device(device) = b.sqrt() + line.reshape(two);
  a.device(device) = b.broadcast(two) * a.shuffle(two);
  a.device(device) = b.inflate(two);
  a.device(device) = b.cumprod(0);
  a.chip<0>(1).device(device) = line * scale;
  a.stride(two).device(device) = b;
  big.device(device) = other.shuffle(five);
  big.device(device) = other.broadcast(five);
  big.device(device) = other.stridedSlice(five, five, five);
  line.device(device) = a.mean(one);
  line.device(device) = (a * b).minimum(one);
  total.device(device) = (a * b).sum();
  labels.device(device) = (a < b).cast<int>();
}
