// A site inside CUB or cooperative groups stands at the user's call.
// RUN: %verify %s --block=128
#include <cooperative_groups.h>

#include <cub/block/block_scan.cuh>

namespace cg = cooperative_groups;
using Scan = cub::BlockScan<int, 128, cub::BLOCK_SCAN_WARP_SCANS>;

__global__ void storage_reused(int* data) {
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);
  Scan(storage).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);  // expect: error shared-race
}

__global__ void storage_reused_after_a_barrier(int* data) {
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);
  cg::this_thread_block().sync();
  Scan(storage).InclusiveSum(data[threadIdx.x], data[threadIdx.x]);
}

__global__ void tile_syncs_alone(const int* trips) {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  for (int i = 0; i < trips[tile.meta_group_rank()]; ++i) tile.sync();
}

__global__ void block_sync_in_a_tile_branch() {
  const auto block = cg::this_thread_block();
  if (cg::tiled_partition<32>(block).meta_group_rank() == 0) cg::sync(block);  // expect: warning divergent-barrier
}

__global__ void coalesced(int* data) {
  if (data[threadIdx.x] % 3) data[threadIdx.x] = cg::coalesced_threads().shfl(data[0], 0);
}
