#include "scanner/markers.h"

namespace legalrag::scanner {
namespace {

bool is_markup(char32_t c) { return is_space(c) || is_opener(c) || is_bullet(c) || one_of(c, U"#>"); }

bool is_counter(const Word& word) {
  const std::string& letters = word.folded;
  return letters.size() == 1 ||
         (!letters.empty() && letters.size() <= 5 && letters.find_first_not_of("ivx") == letters.npos);
}

// Whether the sentence up to `end` holds only numbers, counters, marks and words with these roles.
bool only_numbering(Window& text, int end, unsigned roles) {
  if (end > 2 * kReach) return false;
  int words = 0;
  for (int i = 0; i < end;) {
    const char32_t c = text[i];
    if (is_letter(c)) {
      const Word word = text.word_at(i);
      if (!word.is(roles) && (!is_counter(word) || ++words > 2)) return false;
      i = word.end;
    } else if (is_digit(c) || is_markup(c) || is_closer(c) || is_ordinal_sign(c) || c == U'.') {
      ++i;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

bool opens_item(Window& text, int i) {
  if (one_of(text[i], U"#|>")) return true;
  if (is_bullet(text[i]) && (is_space(text[i + 1]) || text[i] == U'•')) return true;
  i = text.skip(i, is_opener);
  int end = i;
  if (is_digit(text[i])) {
    end = text.skip(i, is_digit);
    if (end - i > 3) return false;
    while (end - i < kReach && text[end] == U'.' && is_digit(text[end + 1])) {
      end = text.skip(end + 1, is_digit);
    }
    if (is_ordinal_sign(text[end]) || (text[end] == U'.' && is_ordinal_sign(text[end + 1]))) return true;
  } else {
    if (!is_letter(text[i])) return false;
    end = text.skip(i + 1, [](char32_t c) { return one_of(c, U"ivxIVX"); });
    // "s. 13" and "v. Smith" are not items.
    if (text[end] == U'.' && end == i + 1 && is_lower(text[i]) && text[i] > U'k') return false;
  }
  if (!one_of(text[end], U".)")) return false;
  return is_space(text[text.skip(end + 1, [](char32_t c) { return is_emphasis(c) || c == U'-'; })]);
}

bool only_marker(Window& text, int end) { return only_numbering(text, end, 0); }

bool only_label(Window& text, int end) { return only_numbering(text, end, kDivision | kOrdinal); }

}  // namespace legalrag::scanner
