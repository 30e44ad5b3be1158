// Ragged and early-exit loops with the barriers already right. See docs/loops.md.
#pragma once

#include <warpsafe/block_reduce.cuh>
#include <warpsafe/block_tiled_loop.cuh>
#include <warpsafe/find_first.cuh>
#include <warpsafe/for_each_until.cuh>
#include <warpsafe/pure.cuh>
#include <warpsafe/scan_until.cuh>
