// Each architecture that is named is compiled, and a kernel counts once.
// RUN: warpsafe check %s -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 | FileCheck %s
// CHECK: Checked 2 kernels in 1 file for sm_80, sm_90.
// RUN: %exits 2 warpsafe check %s -arch=sm_80 -arch=sm_90 -DNOT_ON_HOPPER 2>&1 | FileCheck %s --check-prefix=ONE
// ONE: cannot check {{.*}} for sm_90
__global__ void everywhere() {}
#if __CUDA_ARCH__ >= 900
__global__ void hopper() {}
#ifdef NOT_ON_HOPPER
#error
#endif
#endif
