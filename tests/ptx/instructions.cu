// Inline PTX computes what the PTX ISA says. The same file passes on a GPU.
// RUN: warpsafe-nvcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
#include "../run/Inputs/scenarios.cuh"

#define GIVES(text, x, y, z, want)                                             \
  {                                                                             \
    unsigned out;                                                               \
    asm(text : "=r"(out) : "r"(unsigned(n[0] + (x))), "r"(unsigned(n[0] + (y))), "r"(unsigned(n[0] + (z)))); \
    assert(out == unsigned(want));                                                      \
  }

__global__ void ok_integers(int* n) {
  GIVES("mad.lo.s32 %0, %1, %2, %3;", -3, 4, 5, -7);
  GIVES("mad.hi.u32 %0, %1, %2, %3;", 1 << 31, 6, 1, 4);
  GIVES("add.sat.s32 %0, %1, %2;", INT_MAX, 1, 0, INT_MAX);
  GIVES("shl.b32 %0, %1, %2;", 1, 32, 0, 0);
  GIVES("shr.s32 %0, %1, %2;", -4, 99, 0, -1);
  GIVES("bfe.s32 %0, %1, %2, %3;", 0xb0, 4, 4, -5);
  GIVES("bfe.u32 %0, %1, %2, %3;", -1, 28, 8, 15);
  GIVES("bfi.b32 %0, %1, %2, %3, 4;", 0xa, -1, 8, 0xfffffaff);
  GIVES("bfind.u32 %0, %1;", 0x50, 0, 0, 6);
  GIVES("bfind.s32 %0, %1;", -1, 0, 0, -1);
  GIVES("prmt.b32 %0, %1, %2, %3;", 0x80, 0x11, 0x1480, 0x0011ff80);
  GIVES("lop3.b32 %0, %1, %2, %3, 0xea;", 0xf0, 0xcc, 0xaa, 0xea);
  GIVES("shf.r.clamp.b32 %0, %1, %2, %3;", 1, 2, 40, 2);
  GIVES("sad.u32 %0, %1, %2, %3;", 3, 10, 1, 8);
  GIVES("cvt.sat.u8.s32 %0, %1;", 300, 0, 0, 255);
  GIVES("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;", 0x0105, 0x0401, 1, 8);
  GIVES("{ .reg .u32 low; add.cc.u32 low, %1, %2; addc.u32 %0, %3, 0; }", -1, 1, 4, 5);
  GIVES("{ .reg .b16 a, b; mov.b32 {a, b}, %1; mov.b32 %0, {b, a}; }", 0x12345678, 0, 0, 0x56781234);
  GIVES("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; mov.u32 %0, 1; @q mov.u32 %0, 2; @!p add.u32 %0, %0, %3; }", 1, -1, 5, 7);
}

__global__ void ok_floats(int* n) {
  GIVES("{ .reg .f32 f; cvt.rn.f32.s32 f, %1; mul.f32 f, f, 0f3F000000; cvt.rni.s32.f32 %0, f; }", 5, 0, 0, 2);
  GIVES("{ .reg .f32 f; cvt.rp.f32.s32 f, %1; cvt.rzi.s32.f32 %0, f; }", 0x1000001, 0, 0, 0x1000002);
  GIVES("{ .reg .f32 f; mov.b32 f, %1; cvt.rzi.u32.f32 %0, f; }", 0x7fc00000, 0, 0, 0);
  GIVES("fma.rn.relu.f16x2 %0, %1, %2, %3;", 0x4000c000, 0x40004000, 0x3c003c00, 0x45000000);
  GIVES("set.gt.u32.f16x2 %0, %1, %2;", 0x40003c00, 0x3c004000, 0, 0xffff0000);
  GIVES("{ .reg .f32 a, b; mov.b32 a, %1; mov.b32 b, %2; cvt.rn.bf16x2.f32 %0, a, b; }", 0x3f808001, 0x40000000, 0, 0x3f814000);
}

__global__ void ok_control(int* n) {
  GIVES("{ .reg .pred p; .reg .u32 i; mov.u32 i, %1; mov.u32 %0, 0;\n"
         "again%=: add.u32 %0, %0, 3; // counts down\n sub.u32 i, i, 1; setp.ne.u32 p, i, 0; @p bra again%=; }",
         4, 0, 0, 12);
  GIVES("mov.u32 %0, %%lanemask_lt;", 0, 0, 0, (1u << threadIdx.x) - 1);
  GIVES("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 1, 0, -1; @!p mov.u32 %0, 99; }", threadIdx.x, 0, 0, threadIdx.x ? threadIdx.x - 1 : 99);

  __shared__ __align__(8) int slot[64];
  const unsigned address = __cvta_generic_to_shared(slot + 2 * threadIdx.x);
  asm volatile("st.shared.v2.u32 [%0], {%1, 7};" ::"r"(address), "r"(threadIdx.x) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  int second = 1;
  asm volatile("{ .reg .u32 t; ld.shared.u32 t, [%1+4]; add.u32 %0, %0, t; }" : "+r"(second) : "r"(address) : "memory");
  assert(second == 8 && slot[2 * (31 - threadIdx.x)] == 31 - threadIdx.x);
  if (threadIdx.x > 2) asm volatile("exit;");
  asm volatile("red.global.add.u32 [%0], 1;" ::"l"(n + 100) : "memory");
  __syncthreads();
}

int main(int argc, char** argv) {
  start(argc, argv);
  RUN(ok_integers, 1, 1);
  RUN(ok_floats, 1, 1);
  RUN(ok_control, 1, 32);
  EXPECT(data[100] == 103);
  return finish();
}

// CHECK: PASS
