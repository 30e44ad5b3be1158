#!/bin/sh
# Builds and runs the benchmarks of the loop library. Needs nvcc and a GPU.
# Each argument is the log2 of a size; with none, each benchmark runs at its usual size.
set -eu
here=$(dirname "$0")
binary=$(mktemp)
trap 'rm -f "$binary"' EXIT
for benchmark in spheres trips untuned; do
  nvcc -std=c++17 -O3 -arch=native --fmad=false --extended-lambda -I "$here/../../include" "$here/$benchmark.cu" -o "$binary"
  "$binary" "$@"
done
