// tiled_matmul.cu and tree_sum.cu in OpenCL, for Oclgrind.
#define TILE 16
#define BLOCK 256

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    left[ty][tx] = a[row * n + t + tx];
    right[ty][tx] = b[(t + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += left[ty][k] * right[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

kernel void block_sums(global const int* in, global int* out) {
  local int part[BLOCK];
  const int tid = get_local_id(0);
  part[tid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int width = BLOCK / 2; width > 0; width >>= 1) {
    if (tid < width) part[tid] += part[tid + width];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) out[get_group_id(0)] = part[0];
}
