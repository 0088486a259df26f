// List markers and labels, which stay with the text that they introduce.
#pragma once

#include "scanner/window.h"

namespace legalrag::scanner {

// Whether a list item, heading or table row begins at `i`: "- ", "2. ", "(b) ", "1° ", "## ", "|".
bool opens_item(Window& text, int i);

// Whether the sentence up to `end` is a marker and nothing else: "1.", "**IV.**", "- (a)".
bool only_marker(Window& text, int end);

// Whether the sentence up to `end` is a label and nothing else: "Artículo 31 bis.", "TERCERO.".
bool only_label(Window& text, int end);

}  // namespace legalrag::scanner
