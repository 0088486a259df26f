#include "routing/lexer.h"

#include <algorithm>

namespace legalrag::routing {
namespace {

constexpr int kLongestDate = 5;  // tokens before its year

// Marks the tokens of everything that was found.
std::vector<bool> cited_tokens(const Text& text, const Scan& scan) {
  std::vector<bool> cited(text.size() + 1);
  const auto mark = [&](const auto& found) {
    std::fill(cited.begin() + found.start, cited.begin() + found.end, true);
  };
  std::ranges::for_each(scan.groups, mark);
  for (const Source& source : scan.sources) {
    if (!source.weak || source.owns || source.entry) mark(source);
  }
  return cited;
}

// "In 2015" is the date of the law only right after a citation, or where the law is spoken of in the past.
void drop_dates_of_facts(const Text& text, const std::vector<bool>& cited, bool in_conversation, Scan& scan) {
  bool past = false;
  for (int i = 0; i < text.size(); ++i) past = past || text.match(Role::past, i);
  std::erase_if(scan.dates, [&](const DateMention& date) {
    const int before = date.start - 1 - (text[date.start - 1].is(',') && text.ends_clause(date.end));
    const bool follows_citation = before >= 0 && cited[before] && !text[date.start].opens_sentence;
    const bool whole_turn = in_conversation && !scan.content_words;
    return date.weak && !past && !follows_citation && !whole_turn;
  });
}

// "The former section 5" and "what did it say before 2008" ask for an earlier wording without giving its day.
void add_vague_date(const Text& text, const std::vector<bool>& cited, Scan& scan) {
  bool past = false;
  for (int i = 0; i < text.size() && scan.dates.empty(); ++i) {
    past = past || text.match(Role::past, i);
    const Match former = cited[i] ? Match{} : text.match(Role::former, i);
    if (!former) continue;
    int end = former.end;
    if (*former.value == "before") {
      while (end < former.end + kLongestDate && !text[end].year()) ++end;
      if (!text[end].year() || cited[end++] || !(past || (i && cited[i - 1]))) continue;
    } else if (!text.match(Role::article, end) && !text.match(Role::articles, end)) {
      continue;
    }
    scan.dates.push_back({i, end});
  }
}

void read_reply(const Text& text, const Coverage& coverage, const std::vector<bool>& cited, Scan& scan) {
  const int first = text.skip('^', 0);
  scan.follows_up = bool(text.match(Role::follow_up, first));
  scan.agrees = bool(text.match(Role::yes, first));
  int numbers = 0;
  for (int i = 0; i < text.size(); ++i) {
    scan.negates = scan.negates || (text.match(Role::negation, i) && !text[i + 1].is(',')) ||
                   text.match(Role::except, i);
    scan.quotes = scan.quotes || text.match(Role::quoting, i);
    if (!cited[i] && scan.elsewhere.empty()) {
      if (const Match place = text.match(Role::place, i); place && text[i].text.size() > 2)
        scan.elsewhere = *place.value;
      if (text.match(Role::shift, i)) scan.elsewhere = "other";
    }
    if (cited[i] || coverage[i] == kDate || text[i].kind == Token::kMark || text.common(i)) continue;
    const Numeral spelled = text.number_in_words(i);
    if (text[i].number() || spelled) {
      if (!numbers++) scan.choice = spelled ? std::atoi(spelled.text.c_str()) : std::max(0, text[i].value);
    } else if (!text.match(Role::yes, i) && !text.match(Role::ordinal, i) && !text.match(Role::the, i)) {
      ++scan.content_words;
    }
  }
  if (scan.content_words || scan.negates) scan.choice = 0;
}

}  // namespace

Scan Lexer::scan(std::u32string_view characters, const Gazetteer& gazetteer, bool in_conversation) const {
  const Text text(characters, vocabulary);
  Scan scan;
  scan.languages = text.languages();
  const Coverage coverage = find_sources(text, patterns, gazetteer, scan);
  find_provisions(text, coverage, in_conversation, scan);
  link(text, coverage, scan);
  const std::vector<bool> cited = cited_tokens(text, scan);
  read_reply(text, coverage, cited, scan);
  drop_dates_of_facts(text, cited, in_conversation, scan);
  add_vague_date(text, cited, scan);

  const auto to_characters = [&](auto& found) {
    found.start = text[found.start].start, found.end = text[found.end - 1].end;
  };
  for (Source& source : scan.sources) {
    if (source.unknown_name_end) source.unknown_name_end = text[source.unknown_name_end - 1].end;
    if (source.tail_end) source.tail_end = text[source.tail_end - 1].end;
    to_characters(source);
  }
  for (Group& group : scan.groups) {
    std::ranges::for_each(group.provisions, to_characters);
    to_characters(group);
  }
  std::ranges::for_each(scan.dates, to_characters);
  return scan;
}

}  // namespace legalrag::routing
