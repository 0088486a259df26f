// What the rules may see: the open sentence, and whatever has arrived after it.
#pragma once

#include <span>
#include <string>

#include "scanner/characters.h"
#include "scanner/lexicon.h"
#include "scanner/utf8.h"

namespace legalrag::scanner {

// No rule reads further than this along one word or run of marks, which keeps the scan linear.
inline constexpr int kReach = 24;

struct Word {
  int begin, end;
  std::string folded;
  bool is(unsigned roles) const { return roles_of(folded) & roles; }
};

// Rules read as if the whole text were there. A read past what has arrived marks the window as
// starved, and the scanner then drops the answer and asks again later. So no answer can depend on
// how the text was chunked, and each waits only for the characters that it really needs.
class Window {
 public:
  static constexpr char32_t kNothing = 0xFFFFFFFF;

  Window(std::span<const Char> chars, bool complete) : chars_(chars), complete_(complete) {}

  bool starved() const { return starved_; }

  // A run of white space reads as one ' ' or none, then up to two '\n'.
  char32_t operator[](int i) {
    if (i < 0) return kNothing;
    if (i < std::ssize(chars_)) return chars_[i].code;
    starved_ = !complete_;
    return kNothing;
  }

  int skip(int i, auto&& matches) {
    const int limit = i + kReach;
    while (i < limit && matches((*this)[i])) ++i;
    return i;
  }

  Word word_at(int begin) { return word(begin, skip(begin, is_letter)); }

  // The word that ends at `end`, with its inner stops: "D.Lgs".
  Word word_before(int end) {
    auto& text = *this;
    int begin = end;
    while (end - begin < kReach &&
           (is_letter(text[begin - 1]) ||
            (begin < end && text[begin - 1] == U'.' && is_letter(text[begin - 2])))) {
      --begin;
    }
    return word(begin, end);
  }

 private:
  Word word(int begin, int end) const {
    Word word{begin, end, {}};
    for (int i = begin; i < end; ++i) {
      if (!is_accent(chars_[i].code)) word.folded += fold(chars_[i].code);
    }
    return word;
  }

  std::span<const Char> chars_;
  bool complete_;
  bool starved_ = false;
};

}  // namespace legalrag::scanner
