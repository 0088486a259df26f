#include "attention/paged_attention.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace legalrag::attention {
namespace {

constexpr int64_t kBlock = 32;  // keys between two updates of the running softmax
constexpr float kLowest = -1e30f;

constexpr int64_t whole_steps(int64_t size) { return (size + kStep - 1) / kStep * kStep; }

// Query rows [begin, end) of one request. A row is a token and one of the heads that share a key head.
struct Tile {
  int64_t begin, end;
};

namespace portable {
constexpr int kLanes = 4;
#include "attention/tile.h"
}  // namespace portable

#ifdef __x86_64__
#pragma GCC push_options
#pragma GCC target("avx2,fma")
namespace avx2 {
constexpr int kLanes = 8;
#include "attention/tile.h"
}  // namespace avx2
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl")
namespace avx512 {
constexpr int kLanes = 16;
#include "attention/tile.h"
}  // namespace avx512
#pragma GCC pop_options
#endif

struct Version {
  void (*attend_tile)(const Batch&, Tile, int64_t);
  int64_t tile_rows;
};

Version widest([[maybe_unused]] int lanes) {
#ifdef __x86_64__
  if (lanes >= 16 && __builtin_cpu_supports("avx512bw")) return {avx512::attend_tile, avx512::kTileRows};
  if (lanes >= 8 && __builtin_cpu_supports("avx2")) return {avx2::attend_tile, avx2::kTileRows};
#endif
  return {portable::attend_tile, portable::kTileRows};
}

}  // namespace

void attend(const Batch& batch, int threads, int lanes) {
  const Version version = widest(lanes);
  const int64_t group = batch.heads / batch.kv_heads;
  std::vector<Tile> tiles;
  for (int64_t begin = 0, end = 0; begin < batch.tokens; begin = end) {
    while (end < batch.tokens && batch.rows[end] == batch.rows[begin]) ++end;
    for (int64_t row = begin * group; row < end * group; row += version.tile_rows)
      tiles.push_back({row, std::min(row + version.tile_rows, end * group)});
  }
  // Later tiles see more keys, so they go first.
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int64_t task = std::ssize(tiles) * batch.kv_heads - 1; task >= 0; --task)
    version.attend_tile(batch, tiles[task / batch.kv_heads], task % batch.kv_heads);
}

}  // namespace legalrag::attention
