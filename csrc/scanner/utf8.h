// A UTF-8 decoder that takes one byte at a time, since a character can span two tokens.
#pragma once

#include <bit>
#include <cstddef>

namespace legalrag::scanner {

// A code point and the bytes [begin, end) of the stream that hold it.
struct Char {
  char32_t code;
  std::size_t begin, end;
};

class Utf8Decoder {
 public:
  // Calls `emit` with each finished character. A broken sequence is one U+FFFD.
  void push(unsigned char byte, auto&& emit) {
    const int ones = std::countl_one(byte);
    if (missing_ > 0 && ones == 1) {
      code_ = code_ << 6 | (byte & 0x3F);
      --missing_;
    } else {
      flush(emit);
      begin_ = offset_;
      missing_ = ones >= 2 && ones <= 4 ? ones - 1 : 0;
      code_ = ones == 0 ? byte : missing_ > 0 ? byte & (0x7F >> ones) : kInvalid;
    }
    ++offset_;
    if (missing_ == 0) emit(Char{code_, begin_, offset_});
  }

  void flush(auto&& emit) {
    if (missing_ > 0) emit(Char{kInvalid, begin_, offset_});
    missing_ = 0;
  }

 private:
  static constexpr char32_t kInvalid = 0xFFFD;
  char32_t code_ = 0;
  int missing_ = 0;
  std::size_t begin_ = 0, offset_ = 0;
};

}  // namespace legalrag::scanner
