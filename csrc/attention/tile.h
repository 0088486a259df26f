// One tile of query rows against one key head. Included once for each instruction set, after kLanes.
//
// Rows lie across the lanes, so the softmax needs no horizontal sums and the keys no transposing.

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));

inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }

// For x <= 0.
inline Floats exponential(Floats x) {
  constexpr float kRounder = 12582912.0f;  // 1.5 * 2^23: adding it leaves the nearest integer in the low bits
  const Floats shifted = x * 1.44269504f + kRounder;
  const Floats power = shifted - kRounder;
  const Floats rest = x - power * 0.693359375f + power * 2.12194440e-4f;
  Floats series = Floats{} + 1.0f / 720;
  for (float term : {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) series = series * rest + term;
  return x > -87.0f ? series * (Floats)(((Ints)shifted + 127) << 23) : 0.0f;
}

inline Floats squashed(Floats x, float cap) {
  const Floats small = exponential(larger(x, -x) * (-2 / cap));
  const Floats size = cap * (1 - small) / (1 + small);
  return x < 0 ? -size : size;
}

// Copies one head of `count` slots into `block` as floats, and starts to fetch the block after it.
inline void gather(const Batch& batch, const void* pool, int64_t size, int64_t head, const int32_t* slots,
                   int64_t count, int64_t available, float* __restrict block) {
  const int64_t bytes = size * (batch.precision == Precision::float32 ? 4 : 2);
  const char* base = static_cast<const char*>(pool) + head * bytes;
  for (int64_t key = 0; key < count; ++key, block += size) {
    const char* stored = base + slots[std::min(key, available - 1)] * batch.kv_heads * bytes;
    const char* later = base + slots[std::min(key + kBlock, available - 1)] * batch.kv_heads * bytes;
    for (int64_t line = 0; line < bytes; line += 64) __builtin_prefetch(later + line);
    const auto* halves = reinterpret_cast<const uint16_t*>(stored);
    if (batch.precision == Precision::float32) {
      std::memcpy(block, stored, bytes);
    } else if (batch.precision == Precision::bfloat16) {
      for (int64_t i = 0; i < size; ++i) block[i] = std::bit_cast<float>(uint32_t{halves[i]} << 16);
    } else {
      for (int64_t i = 0; i < size; ++i) {
        const uint32_t bits = (halves[i] & 0x8000u) << 16 | (halves[i] & 0x7fffu) << 13;
        block[i] = std::bit_cast<float>(bits) * 0x1p112f;  // the difference of the exponents' biases
      }
    }
  }
}

// sums[i][r] += left[k][r] * right[k * along + i * across], over k. It all stays in registers.
template <int R>
[[gnu::always_inline]] inline void multiply(Floats (&sums)[kStep][R], const Floats (*left)[R], int64_t count,
                                            const float* right, int64_t along, int64_t across) {
  for (int64_t k = 0; k < count; ++k, right += along) {
#pragma GCC unroll 8
    for (int i = 0; i < kStep; ++i) {
#pragma GCC unroll 3
      for (int r = 0; r < R; ++r) sums[i][r] += left[k][r] * right[i * across];
    }
  }
}

template <int R>
void attend_rows(const Batch& batch, Tile tile, int64_t head) {
  const int64_t group = batch.heads / batch.kv_heads, key_size = batch.key_size, value_size = batch.value_size;
  const auto place = [&](int64_t row) { return row / group * batch.heads + head * group + row % group; };
  Floats queries[kMaxHeadSize][R], output[kMaxHeadSize][R], scores[kBlock][R], best[R], total[R];
  Ints first[R], last[R];
  alignas(64) float block[kBlock * kMaxHeadSize + kStep];

  int64_t start = INT64_MAX, end = 0;
  for (int64_t lane = 0; lane < R * kLanes; ++lane) {
    const int64_t row = std::min(tile.begin + lane, tile.end - 1), length = batch.lengths[row / group];
    const int64_t seen = batch.window > 0 ? std::max<int64_t>(0, length - 1 - batch.window) : 0;
    first[lane / kLanes][lane % kLanes] = seen;
    last[lane / kLanes][lane % kLanes] = length - 1;
    start = std::min(start, seen), end = std::max(end, length);
    const float* query = batch.queries + place(row) * key_size;
    for (int64_t i = 0; i < key_size; ++i) queries[i][lane / kLanes][lane % kLanes] = query[i] * batch.scale;
  }
  std::memset(output, 0, whole_steps(value_size) * sizeof output[0]);
  for (int r = 0; r < R; ++r) best[r] = Floats{} + kLowest, total[r] = Floats{};

  const int32_t* slots = batch.table + batch.rows[tile.begin / group] * batch.table_width;
  for (; start < end; start += kBlock) {
    const int64_t count = std::min(kBlock, whole_steps(end - start));
    gather(batch, batch.keys, key_size, head, slots + start, count, end - start, block);
    for (int64_t key = 0; key < count; key += kStep) {
      Floats sums[kStep][R] = {};
      multiply(sums, queries, key_size, block + key * key_size, 1, key_size);
      for (int i = 0; i < kStep; ++i)
        for (int r = 0; r < R; ++r) scores[key + i][r] = sums[i][r];
    }
    Floats decay[R];
    for (int r = 0; r < R; ++r) {
      Floats top = best[r];
      for (int64_t key = 0; key < count; ++key) {
        const Floats score = batch.cap > 0 ? squashed(scores[key][r], batch.cap) : scores[key][r];
        const auto position = static_cast<int32_t>(start + key);
        scores[key][r] = ((position - first[r]) | (last[r] - position)) >= 0 ? score : 2 * kLowest;
        top = larger(top, scores[key][r]);
      }
      decay[r] = exponential(best[r] - top), best[r] = top, total[r] *= decay[r];
      for (int64_t key = 0; key < count; ++key) total[r] += scores[key][r] = exponential(scores[key][r] - top);
    }
    gather(batch, batch.values, value_size, head, slots + start, count, end - start, block);
    std::fill_n(block + count * value_size, kStep, 0.0f);  // the last step may run past a row
    for (int64_t column = 0; column < value_size; column += kStep) {
      Floats sums[kStep][R];
      for (int i = 0; i < kStep; ++i)
        for (int r = 0; r < R; ++r) sums[i][r] = output[column + i][r] * decay[r];
      multiply(sums, scores, count, block + column, value_size, 1);
      for (int i = 0; i < kStep; ++i)
        for (int r = 0; r < R; ++r) output[column + i][r] = sums[i][r];
    }
  }
  for (int64_t lane = 0; lane < tile.end - tile.begin; ++lane) {
    float* result = batch.output + place(tile.begin + lane) * value_size;
    const float share = 1 / total[lane / kLanes][lane % kLanes];
    for (int64_t i = 0; i < value_size; ++i) result[i] = output[i][lane / kLanes][lane % kLanes] * share;
  }
}

// Three vectors of rows need 24 registers for their sums, which only AVX-512 has.
constexpr int64_t kTileRows = kLanes == 16 ? 3 * kLanes : kLanes;

void attend_tile(const Batch& batch, Tile tile, int64_t head) {
  if constexpr (kTileRows > kLanes) {
    if (tile.end - tile.begin > 2 * kLanes) return attend_rows<3>(batch, tile, head);
    if (tile.end - tile.begin > kLanes) return attend_rows<2>(batch, tile, head);
  }
  attend_rows<1>(batch, tile, head);
}
