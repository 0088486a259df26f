// Where a sentence ends. Positions count characters from the start of the open sentence.
#pragma once

#include "scanner/window.h"

namespace legalrag::scanner {

inline constexpr int kNoEnd = 0;

// The line that is being read, which can hold earlier sentences too.
struct Line {
  char32_t first = 0;
  int length = 0;
};

// The end of the sentence that the stop at `i` closes, or kNoEnd.
int end_at_stop(Window& text, int i);

// The end of a lead-in whose list starts on the same line ("as follows: 1. The"), or kNoEnd.
int end_at_colon(Window& text, int i);

// The end of the sentence that the line break at `i` closes, or kNoEnd.
int end_at_line_break(Window& text, int i, const Line& line);

// The best place to cut a sentence that may not reach past `limit`.
int end_at_cap(Window& text, int limit);

}  // namespace legalrag::scanner
