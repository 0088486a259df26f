// Splits text into folded words, numbers and marks. Dots and quotes are kept only as flags, so
// that "D.Lgs." and "d lgs" read alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace legalrag::routing {

using Hash = std::uint64_t;

Hash hash_of(std::string_view text);

// The hash of a phrase, given that of all but its last token. Never zero.
inline Hash extend(Hash phrase, Hash token) {
  Hash mixed = (phrase ^ (phrase >> 29)) * 0x9E3779B97F4A7C15u + token;
  mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93u;
  return mixed | 1;
}

struct Token {
  enum Kind : std::uint8_t { kEnd, kWord, kNumber, kMark };

  Kind kind = kEnd;
  std::string text;  // lower case, no accents
  Hash hash = 0;
  int start = 0, end = 0;  // in characters
  int value = -1;          // of a number of up to nine digits
  int capitals = 0;
  bool capitalised = false;
  bool ordinal = false;  // followed by º, ª or °
  // What lies between the previous token and this one.
  bool space = false, dot = false, apostrophe = false, new_line = false;
  bool opens_sentence = false;

  bool word() const { return kind == kWord; }
  bool number() const { return kind == kNumber; }
  bool letter() const { return word() && text.size() == 1; }
  bool is(char mark) const { return kind == kMark && text[0] == mark; }
  bool glued() const { return kind != kEnd && !space && !dot && !apostrophe; }
  bool dotted() const { return kind != kEnd && dot && !space; }
  bool all_capitals() const { return word() && capitals == static_cast<int>(text.size()); }
  bool year() const { return number() && text.size() == 4 && value >= 1200 && value < 2200; }
};

std::vector<Token> tokenize(std::u32string_view text);

}  // namespace legalrag::routing
