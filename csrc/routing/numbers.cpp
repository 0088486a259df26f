#include "routing/numbers.h"

namespace legalrag::routing {

bool NumberReader::roman(int i) const {
  const std::string& word = text[i].text;
  return text[i].word() && free(i) && word.size() <= 6 && word.find_first_not_of("ivx") == std::string::npos;
}

// Digits with the letters that touch them.
Numeral NumberReader::digits(int i) const {
  if (text[i].value < 0 || !free(i)) return {};
  Numeral number{i + 1, text[i].text};
  for (int parts = 0; parts < 3 && text[number.end].glued() && free(number.end); ++parts) {
    const Token& next = text[number.end];
    if (text.match(Role::ordinal, number.end) && !(next.capitalised && next.letter()))
      return {number.end + 1, number.text};
    const bool letters = next.word() && next.text.size() <= 3 && !text.match(Role::suffix, number.end);
    const bool label =
        next.letter() && !next.capitalised && text[number.end + 1].is(')') && !text[i - 1].is('(');
    if (label || (!letters && !(next.value >= 0 && parts))) break;
    number.text += next.text, ++number.end;
  }
  return number;
}

Numeral NumberReader::with_suffixes(Numeral number) const {
  for (int count = 0; number && count < 3; ++count) {
    const int i = text.skip('-', number.end);
    const Match suffix = text.match(Role::suffix, i);
    if (!suffix || !free(i)) break;
    number.text += ' ' + text[i].text, number.end = suffix.end;
  }
  return number;
}

Numeral NumberReader::article(int i, bool in_series) const {
  if (!free(i)) return {};
  std::string prefix;
  if (const Match letters = text.match(Role::prefix, i); letters && text[letters.end].number()) {
    const bool shaped = text[letters.end].dot || text[letters.end].glued() || text[letters.end + 1].is('-');
    if (!shaped && text.common(i)) return {};
    for (; i < letters.end; ++i) prefix += text[i].text;
  }
  Numeral number = digits(i);
  if (!number) {
    if (roman(i) && (in_series || (text[i].all_capitals() && !text[i].letter()))) {
      return with_suffixes({i + 1, text[i].text});
    }
    return text.common(i) ? Numeral{} : with_suffixes(text.number_in_words(i));
  }
  number.text.insert(0, prefix);
  for (int parts = 0;
       parts < 5 && text[number.end].is('-') && text[number.end].glued() && text[number.end - 1].number();
       ++parts) {
    const Numeral more = text[number.end + 1].glued() ? digits(number.end + 1) : Numeral{};
    if (!more) break;
    number.text += '-' + more.text, number.end = more.end;
  }
  number = with_suffixes(number);
  // French tax law: "1649 A", "310 HS", "150-0 B ter", "44 sexies 0 A", "1018-A".
  if (const int zero = text.skip('-', number.end);
      text[zero].value == 0 && !text[zero].dot && text[zero + 1].all_capitals()) {
    number = {zero + 1, number.text + "-0"};
  } else if (zero > number.end && text[zero].letter() && text[zero].all_capitals() && text[zero].glued() &&
             text.match(Role::of, zero + 1)) {
    number.end = zero;
  }
  const Token& next = text[number.end];
  if (!next.all_capitals() || !free(number.end) || text.shouts() || next.dot) return number;
  const int after = number.end + 1;
  const bool goes_on = text.match(Role::of, after) || text.match(Role::suffix, after);
  const bool ends = !text[after].is(')') && !text[after].apostrophe && !next.new_line;
  const bool lettered =
      next.letter() ? goes_on || ends : next.text.size() <= 3 && goes_on && text.languages();
  if (!lettered || (roman(number.end) && (!prefix.empty() || !goes_on))) return number;
  return with_suffixes({after, number.text + ' ' + next.text});
}

Numeral NumberReader::bracketed(int i) const {
  if (!text[i].is('(') || !free(i + 1) || text[i + 1].value >= 1000) return {};
  Numeral label = with_suffixes(digits(i + 1));
  const Token& word = text[i + 1];
  if (!label && word.word() &&
      (word.letter() || roman(i + 1) || (text[i].glued() && word.text.size() <= 3))) {
    label = {i + 2, word.text};
    if (const Numeral more = text[i + 2].glued() ? digits(i + 2) : Numeral{})
      label = {more.end, word.text + more.text};
  }
  return label && text[label.end].is(')') ? Numeral{label.end + 1, label.text} : Numeral{};
}

Numeral NumberReader::label(int i) const {
  if (const Numeral label = bracketed(i)) return label;
  if (!free(i)) return {};
  Numeral label = digits(i);
  if (!label && (!text.common(i) || text[i].dotted() || text.capitalised(i))) label = text.number_in_words(i);
  if (!label && text[i].word()) {
    const Numeral suffixed = with_suffixes({i + 1, text[i].text});
    const bool closed = text[suffixed.end].is(')') && text[i].text.size() <= 2;
    const bool stands_alone = !text.common(i) || text.capitalised(i) || text.ends_clause(i + 1) ||
                              !free(i + 1) || text.match(Role::of, i + 1) || text.match(Role::also, i + 1);
    if (closed || ((text[i].letter() || roman(i)) && stands_alone && !text[i + 1].apostrophe))
      label = {i + 1, text[i].text};
  }
  label = with_suffixes(label);
  if (label && text[i].word()) label.end = text.skip(')', label.end);
  return label;
}

Numeral NumberReader::ordinal(int i) const {
  if (!free(i)) return {};
  if (!text[i].number()) return text.common(i) ? Numeral{} : text.number_in_words(i);
  if (text[i].ordinal) return {i + 1, text[i].text};
  return text[i + 1].glued() && text.match(Role::ordinal, i + 1) ? Numeral{i + 2, text[i].text} : Numeral{};
}

}  // namespace legalrag::routing
