// Character classes for the Latin-script languages that the scanner reads.
#pragma once

#include <string_view>

namespace legalrag::scanner {

constexpr bool one_of(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }

constexpr bool is_line_break(char32_t c) {
  return (c >= U'\n' && c <= U'\f') || c == 0x85 || c == 0x2028 || c == 0x2029;
}

// Python's str.isspace, plus the zero-width space and the byte order mark.
constexpr bool is_space(char32_t c) {
  if (c < 0x80) return (c >= U'\t' && c <= U'\r') || (c >= 0x1C && c <= U' ');
  return is_line_break(c) || (c >= 0x2000 && c <= 0x200B) ||
         one_of(c, U"\u00A0\u1680\u202F\u205F\u3000\uFEFF");
}

constexpr bool is_digit(char32_t c) { return c >= U'0' && c <= U'9'; }
constexpr bool is_accent(char32_t c) { return c >= 0x300 && c <= 0x36F; }

constexpr bool is_upper(char32_t c) {
  return (c >= U'A' && c <= U'Z') || (c >= U'À' && c <= U'Þ' && c != U'×') || c == U'Œ';
}

constexpr bool is_lower(char32_t c) {
  return (c >= U'a' && c <= U'z') || (c >= U'ß' && c <= U'ÿ' && c != U'÷') || c == U'œ';
}

constexpr bool is_letter(char32_t c) { return is_lower(c) || is_upper(c) || is_accent(c); }
constexpr bool is_ordinal_sign(char32_t c) { return one_of(c, U"ºª°"); }
constexpr bool is_stop(char32_t c) { return c == U'.' || c == U'?' || c == U'!' || c == U'…'; }
constexpr bool is_emphasis(char32_t c) { return c == U'*' || c == U'_' || c == U'`'; }
constexpr bool is_bullet(char32_t c) { return one_of(c, U"-*+•·–—‣◦▪"); }
constexpr bool is_closer(char32_t c) { return one_of(c, U"\"'”’»›)]") || is_emphasis(c); }
constexpr bool is_opener(char32_t c) { return one_of(c, U"\"'“‘«‹([") || is_emphasis(c); }

// The plain lower-case ASCII form of a letter, under which the word lists hold it.
constexpr char fold(char32_t c) {
  constexpr std::string_view latin1 = "aaaaaaaceeeeiiiidnooooo*ouuuuyty";
  if (c < 0x80) return static_cast<char>(is_upper(c) ? c + 32 : c);
  return c >= U'À' && c <= U'ÿ' ? latin1[c % 32] : 'o';
}

}  // namespace legalrag::scanner
