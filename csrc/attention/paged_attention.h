// Causal attention for a whole batch on a CPU, reading keys and values through the page table.
#pragma once

#include <cstdint>

namespace legalrag::attention {

enum class Precision { float32, bfloat16, float16 };

// Query token t attends to the slots table[rows[t]][first, lengths[t]), where `window` sets `first`.
struct Batch {
  const float* queries;  // [tokens][heads][key_size]
  const void* keys;      // [slots][kv_heads][key_size]
  const void* values;    // [slots][kv_heads][value_size]
  float* output;         // [tokens][heads][value_size]
  const int32_t* table;
  const int64_t* rows;
  const int64_t* lengths;
  int64_t tokens, heads, kv_heads, key_size, value_size, table_width;
  Precision precision;  // of the keys and values
  float scale;
  float cap;       // scores are squashed into (-cap, cap), if it is positive
  int64_t window;  // how many earlier tokens a query sees, if it is positive
};

constexpr int64_t kMaxHeadSize = 512;
constexpr int64_t kStep = 8;  // keys, or value columns, summed at once

// `lanes` caps the vector width, so that one machine can test every version.
void attend(const Batch& batch, int threads, int lanes);

}  // namespace legalrag::attention
