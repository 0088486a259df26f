#include "scanner/sentence_scanner.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace legalrag::scanner {

SentenceScanner::SentenceScanner(std::ptrdiff_t max_bytes) : max_bytes_(max_bytes) {
  if (max_bytes < 4 || max_bytes > 1 << 30) {
    throw std::invalid_argument("max_bytes must be between 4 (one character) and 2**30");
  }
}

std::vector<Span> SentenceScanner::feed(std::string_view bytes) {
  if (finished_) throw std::logic_error("feed() was called after finish()");
  for (const unsigned char byte : bytes) decoder_.push(byte, [this](Char c) { append(c); });
  return std::exchange(confirmed_, {});
}

std::vector<Span> SentenceScanner::finish() {
  decoder_.flush([this](Char c) { append(c); });
  finished_ = true;
  scan();
  while (!chars_.empty() && is_space(chars_.back().code)) chars_.pop_back();
  if (!chars_.empty()) cut(chars_.size());
  return std::exchange(confirmed_, {});
}

// White space is squeezed on the way in, so that a rule crosses any gap in three steps.
void SentenceScanner::append(Char c) {
  if (is_space(c.code)) {
    c.code = is_line_break(c.code) ? U'\n' : U' ';
    if (chars_.empty()) {
      if (c.code == U'\n') line_ = {};
      return;
    }
    if (is_space(chars_.back().code) && (c.code == U' ' || chars_.end()[-2].code == U'\n')) return;
  }
  chars_.push_back(c);
  scan();
}

void SentenceScanner::scan() {
  while (cursor_ < std::ssize(chars_)) {
    Window text(chars_, finished_);
    const int end = end_at_cursor(text);
    if (text.starved()) return;
    if (end != kNoEnd) {
      cut(end);
      continue;
    }
    const char32_t code = chars_[cursor_++].code;
    if (code == U'\n') {
      line_ = {};
    } else if (line_.length++ == 0) {
      line_.first = code;
    }
  }
}

int SentenceScanner::end_at_cursor(Window& text) const {
  const auto fits = [this](int end) { return chars_[end - 1].end - chars_[0].begin <= max_bytes_; };
  const char32_t code = chars_[cursor_].code;
  if (code == U'\n') return end_at_line_break(text, cursor_, line_);
  if (code != U' ' && !fits(cursor_ + 1)) return end_at_cap(text, cursor_);
  if (code == U':') return end_at_colon(text, cursor_);
  if (!is_stop(code)) return kNoEnd;
  const int end = end_at_stop(text, cursor_);
  return end != kNoEnd && fits(end) ? end : kNoEnd;
}

void SentenceScanner::cut(int end) {
  confirmed_.push_back({chars_[0].begin, chars_[end - 1].end});
  int next = end;
  for (; next < std::ssize(chars_) && is_space(chars_[next].code); ++next) {
    if (next >= cursor_ && chars_[next].code == U'\n') line_ = {};
  }
  chars_.erase(chars_.begin(), chars_.begin() + next);
  cursor_ = std::max(cursor_ - next, 0);
}

}  // namespace legalrag::scanner
