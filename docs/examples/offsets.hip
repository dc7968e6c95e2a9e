// Lists where each row of a matrix starts. The struct describes any tensor, but
// the kernel reads little of it.

#include <hip/hip_runtime.h>
#include <stdio.h>

struct Tensor {
  int sizes[8];
  int strides[8];
  int start;
};

__global__ void listRows(Tensor tensor, int *offsets) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < tensor.sizes[0])
    offsets[row] = tensor.start + row * tensor.strides[0];
}

int main() {
  int *offsets;
  if (hipHostMalloc((void **)&offsets, 3 * sizeof(int), 0) != hipSuccess)
    return 1;
  listRows<<<2, 2>>>({{3, 10}, {10, 1}, 5}, offsets);
  if (hipDeviceSynchronize() != hipSuccess)
    return 1;
  printf("%d %d %d\n", offsets[0], offsets[1], offsets[2]);
}
