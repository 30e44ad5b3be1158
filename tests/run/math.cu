// The math library, half and bfloat16, and the results that IR leaves undefined.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "Inputs/scenarios.cuh"

__device__ bool near(double a, double b) { return fabs(a - b) <= 1e-5 * fabs(b); }

// `n` holds each number at its own index, and keeps the compiler from working things out.
__global__ void ok_math(int* n) {
  const float two = n[2];
  __shared__ float sine;
  float cosine;
  sincosf(two, &sine, &cosine);
  assert(near(sine, 0.9092974) && near(cosine, -0.4161468));
  assert(near(erff(two / 4), 0.5204999) && near(tgamma(2.5 * two), 24) && near(atan2f(two, two), 0.7853982));
  assert(near(__expf(two), 7.389056) && near(cbrt(4.0 * two), 2) && near(tan(1e10 * two), -1.62253));
  assert(__float2int_rn(two + 0.5f) == 2 && __float2int_ru(two + 0.1f) == 3 && __saturatef(two) == 1);
  assert(__fadd_ru(two, 1e-10f) > two && __fadd_rd(two, 1e-10f) == two && __int2float_rz(n[1] * 0x7fffffff) < 2147483648.0f);
  assert(__byte_perm(0x03020100 * n[1], 0x07060504, 0x1357) == 0x01030507 && __umul64hi(1ULL << 63, n[6]) == 3);
  assert(__dp4a(0x01ff0203 * n[1], 0x01010101, 10) == 15 && __vsubss4(0x80 * n[1], 1) == 0x80);
  assert(__funnelshift_l(0x80000000, n[1], 1) == 3 && __fns(0xf0, 0, n[2]) == 5);

  const volatile int left = 1u << n[32], right = -8 >> n[40];
  assert(left == 0 && right == -1);
  assert(unsigned(-two) == 0 && int(two * 1e20f) == INT_MAX);
  n[100] = n[7] / n[0];

  const __half2 pair = __hfma2(__floats2half2_rn(two, -two), __float2half2_rn(1.5f), __float2half2_rn(0.25f));
  assert(__low2float(pair) == 3.25f && __high2float(pair) == -2.75f && __hlt(pair.y, pair.x));
  assert(__half2float(__float2half_rd(-two / 3)) < -two / 3 && __half2int_rn(hexp(__half(two))) == 7);
  assert(float(__nv_bfloat16(two / 3) * __nv_bfloat16(3)) == 2 && float(__double2bfloat16(n[257])) == 256);
  n[101] = 0;
  atomicAdd(reinterpret_cast<__half2*>(n + 101), pair);
  assert(__hbeq2(*reinterpret_cast<__half2*>(n + 101), pair));
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_math, 1, 1);
  return finish();
}

// CHECK: PASS
