// RUN: warpsafe check %s | FileCheck %s
// CHECK: Checked 0 kernels in 1 file for sm_80.
// CHECK-NEXT: No kernel found
int main() {}
