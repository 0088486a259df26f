#include "routing/names.h"

#include <algorithm>

namespace legalrag::routing {

bool NameReader::keyword(int i) const {
  for (Role role :
       {Role::article, Role::articles, Role::attachment, Role::part, Role::parts, Role::division}) {
    if (const Match word = text.match(role, i)) {
      const Token& next = text[word.end];
      if ((next.number() && !next.year()) || next.is('/') || text.number_in_words(word.end)) return true;
    }
  }
  return false;
}

NameMatch NameReader::name_at(int i) const {
  const Token& token = text[i];
  if (token.letter() && (token.dotted() || token.glued()) && text[i - 1].number() && !text[i + 1].dotted())
    return {};
  const NameMatch name = gazetteer.longest_name(text, i);
  if (!name.weak || name.end > i + 1 || token.text.size() > 4) return name;
  const bool label = text[i - 1].is('(') && text[i - 1].glued() && text[i + 1].is(')');  // "s. 250(6)(ca)"
  const bool last = text[i + 1].kind == Token::kEnd || text[i + 1].is('?');
  const bool ordinary_word =
      text.common(i) && (text.languages() || !last) && !(token.all_capitals() && !text.shouts());
  // The "EA" of "199 decies EA du CGI" ends a number.
  const bool in_number = text.match(Role::suffix, i - 1) && text.match(Role::of, i + 1) &&
                         gazetteer.longest_name(text, text.skip_articles(text.skip(Role::of, i + 1)));
  return label || ordinary_word || in_number ? NameMatch{} : name;
}

bool NameReader::starts_citation(int i) const { return keyword(i) || patterns.match(text, i) || name_at(i); }

void NameReader::read_place_after(Source& source) const {
  if (text[source.end].opens_sentence) return;
  int i = source.end +
          (text[source.end].is('(') || (text[source.end].is(',') && text.match(Role::of, source.end + 1)));
  const bool bracketed = text[source.end].is('(');
  if (!text.match(Role::place, i) && text.match(Role::of, i)) i = text.skip_articles(text.skip(Role::of, i));
  const Match place = text.match(Role::place, i);
  if (!place || (bracketed && !text[place.end].is(')')) || name_at(i) || name_at(place.end)) return;
  source.place = *place.value, source.end = place.end + bracketed;
}

void NameReader::read_date_after(Source& source) const {
  const int i = text.skip('(', text.skip(Role::of, text.skip(',', source.end)));
  if (!text[i].year() || text[source.end - 1].year() || text[i + 1].is('/')) return;
  if (text[i - 1].is('(') && !text[i + 1].is(')')) return;
  source.date.year = text[i].value, source.end = i + 1 + text[i - 1].is('(');
}

int NameReader::year_end(int i) const {
  const int year = text.skip(',', i);
  return text[year].year() && !text[year + 1].is('/') ? year + 1 : i;
}

int NameReader::longer_title_end(int i) const {
  const int limit = i + kLongestName;
  while (text[i].is('(')) {
    while (i < limit && !text[i].is(')')) ++i;
    if (!text[i++].is(')')) return 0;
  }
  // "... Act 2003 Modification Order 2004". Words that end in "Act" are the next Act in a list.
  const int first_word = i;
  while (i < limit && !text.match(Role::law_last, i) && text.plain_word(i) && text.capitalised(i) &&
         !text[i].opens_sentence) {
    ++i;
  }
  if (i > first_word && text[i].text == "act") return 0;
  const Match head = text.match(Role::law_last, i);
  return head && text[head.end].year() && !text[head.end + 1].is('/') ? head.end + 1 : 0;
}

int NameReader::numbered_title_end(int i) const {
  if (!text.capitalised(i) || text[i].opens_sentence || text[i].letter() || !text.match(Role::the, i))
    return 0;
  for (int at = i + 1, depth = 0; at < i + 2 * kLongestName; ++at) {
    const Token& token = text[at];
    if (token.kind == Token::kEnd || token.is(';') ||
        (!depth && text.plain_word(at) && !token.capitalised && token.text != "etc"))
      break;
    depth += token.is('(') - token.is(')');
    if (!depth && token.year() && text.match(Role::law_last, at - 1) && text[at + 1].is('(')) {
      if (patterns.match(text, at + 2)) return at + 1;
      if (patterns.match(text, at)) break;
    }
  }
  return 0;
}

int NameReader::name_start(int i, bool in_capitals) const {
  int start = i;
  for (int at = i - 1, depth = 0; at >= std::max(floor, i - kLongestName); --at) {
    const Token& token = text[at];
    if (text[at + 1].opens_sentence && !depth && token.text != "etc") break;
    const bool aside = (text[at - 1].word() && !text[at - 1].letter()) || text[at - 2].text == "no";
    if (depth || (token.is(')') && aside)) {  // "(Amendment)", "(No. 2)"
      depth += token.is(')') - token.is('(');
    } else if (text.plain_word(at) && !keyword(at) && !text.match(Role::past, at)) {
      const bool label = token.letter() || (token.glued() && text[at - 1].number());
      if (label || (in_capitals && !token.capitalised && token.text != "etc")) break;
      start = at;
    } else {
      const bool connects = text.match(Role::of, at) || text.match(Role::joiner, at) || token.is(',');
      if (!connects || !in_capitals || start != at + 1 || !text.capitalised(at - 1) ||
          text[at - 1].opens_sentence || text[at - 1].all_capitals() || !text[at - 2].word()) {
        break;
      }
    }
  }
  // In lower case, only "the" shows where a name begins.
  return in_capitals || text.start_of(Role::the, start) < start ? start : i;
}

int NameReader::words_end(int i, bool in_capitals) const {
  int end = i;
  for (const int limit = i + kLongestName;
       i < limit && text[i].word() && (i == end || !text[i].opens_sentence);) {
    if (text.plain_word(i) && !keyword(i) && (!in_capitals || text[i].capitalised)) {
      end = ++i;
    } else if (text.match(Role::of, i) ||
               (i == end && text[i - 1].word() && text.match(Role::law, i - 1) &&
                text.match(Role::about, i)) ||
               (i > end && text.match(Role::the, i))) {
      ++i;
    } else {
      break;
    }
  }
  return end;
}

}  // namespace legalrag::routing
