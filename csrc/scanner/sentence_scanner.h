// Finds sentence ends in a stream of UTF-8 bytes, as early as they are certain.
#pragma once

#include <string_view>
#include <vector>

#include "scanner/rules.h"
#include "scanner/utf8.h"

namespace legalrag::scanner {

// The bytes [begin, end) of a sentence, without the white space around it.
struct Span {
  std::size_t begin, end;
};

class SentenceScanner {
 public:
  static constexpr std::ptrdiff_t kDefaultMaxBytes = 1000;

  explicit SentenceScanner(std::ptrdiff_t max_bytes = kDefaultMaxBytes);

  // Both return the sentences that the call confirmed. Nothing can be fed after finish().
  std::vector<Span> feed(std::string_view bytes);
  std::vector<Span> finish();

 private:
  void append(Char c);
  void scan();
  int end_at_cursor(Window& text) const;
  void cut(int end);

  std::size_t max_bytes_;
  Utf8Decoder decoder_;
  std::vector<Char> chars_;  // from the open sentence's first character on
  int cursor_ = 0;           // the first of chars_ that no rule has looked at
  Line line_;
  std::vector<Span> confirmed_;
  bool finished_ = false;
};

}  // namespace legalrag::scanner
