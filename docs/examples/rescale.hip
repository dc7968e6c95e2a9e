// Scales each element of a tensor, and adds a bias. The struct describes any
// tensor, but this kernel reads only two of its fields.
struct Tensor {
  long sizes[4];
  long strides[4];
  float *data;
  int count;
  char type;
};

extern "C" __attribute__((global)) void rescale(Tensor tensor, bool verbose,
                                                float scale, signed char bias) {
  int i =
      __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
      __builtin_amdgcn_workitem_id_x();
  if (i < tensor.count)
    tensor.data[i] = tensor.data[i] * scale + bias;
}
