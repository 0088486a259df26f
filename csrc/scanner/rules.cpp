#include "scanner/rules.h"

#include "scanner/markers.h"

namespace legalrag::scanner {
namespace {

// Text that was wrapped to a page has lines at least this long.
constexpr int kWrappedLine = 60;

int trim_back(Window& text, int end) {
  while (is_space(text[end - 1])) --end;
  return end;
}

// Past the quotes, brackets and note numbers that close a sentence: `.”)`, `. »`, `.[3]`.
int skip_closers(Window& text, int i) {
  for (const int limit = i + kReach; i < limit;) {
    if (is_closer(text[i])) {
      ++i;
    } else if (text[i] == U' ' && one_of(text[i + 1], U"»›”")) {
      i += 2;
    } else if (is_digit(text[i]) && one_of(text[i - 1], U"\"”")) {
      i = text.skip(i, is_digit);
    } else if (text[i] == U'[' && text[text.skip(i + 1, is_digit)] == U']') {
      i = text.skip(i + 1, is_digit) + 1;
    } else {
      break;
    }
  }
  return i;
}

bool looks_abbreviated(Window& text, const Word& word) {
  const std::string& letters = word.folded;
  if (letters.empty() || is_digit(text[word.begin - 1])) return false;
  if (letters.size() == 1) return true;
  if (const auto stop = letters.rfind('.'); stop != letters.npos) return letters.size() - stop <= 5;
  return is_lower(text[word.end - 1]) && letters.find_first_of("aeiouy") == letters.npos;
}

bool is_starter(Window& text, int i) {
  if (one_of(text[i], U"¿¡")) return true;
  if (!is_upper(text[i])) return false;
  const Word word = text.word_at(i);
  if (!word.is(kStarter) || text[word.end] == U'.') return false;
  // "L'article" and "A party" open sentences; "L 233-3" and "LA" do not.
  if (word.folded.size() > 1) return !is_upper(text[word.end - 1]);
  return one_of(text[word.end], U"'’") || (text[word.end] == U' ' && is_letter(text[word.end + 1]));
}

// Whether the full stop at `stop` is final, given that the next word begins at `next`.
bool full_stop_is_final(Window& text, int stop, int next) {
  const Word word = text.word_before(stop);
  const int first = text.skip(next, is_opener);
  if (word.is(kLeading) && !(word.folded.size() == 1 && is_upper(text[word.begin]))) return false;
  if (word.is(kTrailing)) return is_upper(text[first]) || one_of(text[first], U"¿¡");
  if (word.is(kAbbreviation) || looks_abbreviated(text, word)) return is_starter(text, first);
  if (is_lower(text[first])) return opens_item(text, next);
  // An unlisted short word with a capital is an abbreviation in "16 Wall. 36" and "Conf. Rep. 105".
  const bool short_name = word.folded.size() <= 4 && is_upper(text[word.begin]);
  if (is_digit(text[first])) {
    return opens_item(text, next) || !(short_name || word.is(kBeforeNumber) || is_digit(text[stop - 1]));
  }
  if (short_name && is_upper(text[first]) && text[text.word_at(first).end] == U'.') return false;
  if (text[first] == U'-' && is_digit(text[stop - 1])) return false;  // "fr. 500. -"
  return !is_stop(text[first]) && !one_of(text[first], U",;:|");
}

}  // namespace

int end_at_stop(Window& text, int i) {
  // A table row stays whole, and "[...]" marks words left out of a quotation.
  if (text[0] == U'|') return kNoEnd;
  const bool ellipsis = text[i] == U'…' || (text[i] == U'.' && text[i - 1] == U'.');
  if (ellipsis && one_of(text[i + 1], U")]")) return kNoEnd;

  const int end = skip_closers(text, i + 1);
  if (!is_space(text[end])) return kNoEnd;
  if (text[end] == U'\n' || text[end + 1] == U'\n') return kNoEnd;  // the line break decides
  if (text[i] != U'.' || ellipsis) {
    const char32_t first = text[text.skip(end + 1, is_opener)];
    return is_stop(first) || (is_lower(first) && (ellipsis || end > i + 1)) ? kNoEnd : end;
  }
  if (only_label(text, i)) return kNoEnd;
  return full_stop_is_final(text, i, end + 1) ? end : kNoEnd;
}

int end_at_colon(Window& text, int i) {
  const bool list_follows = text[0] != U'|' && text[i + 1] == U' ' && one_of(text[i + 2], U"1A") &&
                            text[i + 3] == U'.' && opens_item(text, i + 2);
  return list_follows ? i + 1 : kNoEnd;
}

int end_at_line_break(Window& text, int i, const Line& line) {
  const int end = trim_back(text, i);
  if (text[end - 1] == U'|' || line.first == U'#') return end;
  if (only_marker(text, end)) return kNoEnd;
  if (text[i - 1] == U'\n') return end;

  int last = end - 1;
  while (end - last < kReach && (is_closer(text[last]) || is_space(text[last]))) --last;
  const Word word = text.word_before(text[last] == U'.' ? last : end);
  const bool abbreviated =
      text[last] == U'.' &&
      (word.is(kAbbreviation | kLeading | kBeforeNumber) || looks_abbreviated(text, word));
  if ((is_stop(text[last]) && !abbreviated) || text[last] == U':') return end;

  // No stop settles it: the next line tells a finished line from a wrapped one.
  const int next = i + 1;
  if (text[next] == U'\n' || opens_item(text, next)) return end;
  const char32_t first = text[text.skip(next, is_opener)];
  if (one_of(first, U")].,;")) return kNoEnd;
  if (is_upper(first) && text.word_at(next).is(kDivision)) return end;
  if (abbreviated) return full_stop_is_final(text, last, next) ? end : kNoEnd;
  if (is_lower(first) || text[last] == U',' || (word.is(kJoiner) && is_lower(text[word.begin]))) {
    return kNoEnd;
  }
  if (line.length < kWrappedLine || is_bullet(line.first)) return end;
  return is_starter(text, next) ? end : kNoEnd;
}

int end_at_cap(Window& text, int limit) {
  // Only the second half is searched for a clause break, so that each cut makes real progress.
  for (const auto breaks : {U";:", U","}) {
    for (int i = limit; i > limit / 2; --i) {
      if (is_space(text[i]) && one_of(text[i - 1], breaks)) return trim_back(text, i);
    }
  }
  for (int i = limit; i > 0; --i) {
    if (is_space(text[i])) return trim_back(text, i);
  }
  return limit > 1 && is_accent(text[limit]) ? limit - 1 : limit;
}

}  // namespace legalrag::scanner
