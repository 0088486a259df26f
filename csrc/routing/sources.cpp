// Finds instruments, court decisions and dates. A known name inside a longer unknown one is not a
// mention of the known instrument: "Gender Equality Act 2010", "Código Penal Militar".
#include <algorithm>

#include "routing/names.h"

namespace legalrag::routing {
namespace {

class SourceFinder : NameReader {
 public:
  SourceFinder(const Text& text, const Patterns& patterns, const Gazetteer& gazetteer, Scan& scan)
      : NameReader(text, patterns, gazetteer), scan(scan), coverage(text.size(), kFree) {}

  Coverage run() {
    for (int i = 0; i < text.size();) i = std::max(i + 1, read(i));
    return std::move(coverage);
  }

 private:
  // Returns the end of whatever starts at `i`, or zero.
  int read(int i) {
    if (text[i].number() && after_keyword(i)) return 0;
    const FormMatch form = patterns.match(text, i);
    const NameMatch name = name_at(i);
    if (const int end = numbered_title_end(i); end > std::max(name.end, name_at(i + 1).end))
      return add(unknown(i + 1, end));
    if (name.end > form.end) return add(named(i, name));
    if (form.kind == FormKind::date || form.kind == FormKind::weak_date) {
      // "in 2010 c. 15" and "the 2010 Act" hold no date.
      if (patterns.match(text, form.end - 1) || text.match(Role::law_last, form.end)) return 0;
      scan.dates.push_back({i, form.end, form.date, form.kind == FormKind::weak_date});
      std::fill(coverage.begin() + i, coverage.begin() + form.end, kDate);
      return floor = form.end;
    }
    if (form) {
      Source source{.start = i, .end = form.end, .key = form.key, .date = form.date};
      source.decision = form.kind == FormKind::decision;
      if (!source.decision) read_place_after(source);
      return more_numbers(add(source));
    }
    if (const int end = unknown_with_head_last(i)) return end;
    return unknown_with_head_first(i);
  }

  // "Leyes 39/2015 y 40/2015" and "S.I. 2018/65, 2019/1152" name their kind once.
  int more_numbers(int end) {
    for (;;) {
      const int i = text.skip(Role::also, text.skip(',', end));
      if (i == end || !fraction(i) || !fraction(end - 3) || text[i + 3].is('/')) return end;
      if (text[i].year() != text[end - 3].year() || text[i + 2].year() != text[end - 1].year()) return end;
      Source source{.start = i, .end = i + 3, .key = scan.sources.back().key};
      const std::string last = text[end - 3].text + '/' + text[end - 1].text,
                        next = text[i].text + '/' + text[i + 2].text;
      if (!source.key.ends_with(last)) return end;
      for (std::size_t at = 0; (at = source.key.find(last, at)) != std::string::npos; at += next.size()) {
        source.key.replace(at, last.size(), next);
      }
      end = add(source);
    }
  }

  bool fraction(int i) const { return text[i].number() && text[i + 1].is('/') && text[i + 2].number(); }

  bool after_keyword(int i) const {
    return text.start_of(Role::article, i) < i || text.start_of(Role::articles, i) < i;
  }

  Source named(int i, const NameMatch& name) const {
    Source source{.start = i, .end = name.end, .entry = name.entry};
    const bool stands_out = text.capitalised(i) && text[i].text.size() >= 3 &&
                            (text[i].capitals > 1 || (text[i].text.size() > 5 && !text[i].opens_sentence));
    source.weak = name.weak && !stands_out;

    const int head = text[name.end - 1].year() ? name.end - 2 : name.end - 1;
    const bool head_last = head > i && text.match(Role::law_last, head);
    if (const int place = text.start_of(Role::place, i);
        place < i && place >= floor && !text[i].opens_sentence) {
      source.place = *text.match(Role::place, place).value, source.start = place;
    }
    if (head_last) {
      const int start = name_start(source.start, text.capitalised(i));
      const int end = longer_title_end(name.end);
      if (start < source.start || end) return unknown(start, std::max(end, year_end(name.end)));
    }
    read_place_after(source);
    if (head_last && text[name.end].is('(') && source.end > name.end && text[source.end].year())
      return unknown(source.start, source.end + 1);  // "Equality Act (Northern Ireland) 2010"
    read_date_after(source);
    if (!head_last && text.match(Role::law, i) && source.end == name.end && !text[name.end - 1].number()) {
      const int next =
          text.match(Role::of, name.end) ? text.skip_articles(text.skip(Role::of, name.end)) : name.end;
      const bool continues = text.capitalised(next) && !text[next].all_capitals() && text.plain_word(next) &&
                             !text[name.end].dot && !text[name.end].new_line && !starts_citation(next);
      if (continues) return unknown(source.start, words_end(next, true));
      const bool runs_on = !text[name.end].dot && !text[name.end].new_line && !text[next].dot;
      if (runs_on && text.plain_word(next) && text[next].text.size() >= 4 && !starts_citation(next))
        source.tail_end = next + 1;
    }
    return source;
  }

  static Source unknown(int start, int end) { return {.start = start, .end = end, .unknown_name_end = end}; }

  int unknown_with_head_last(int i) {
    const Match head = text.match(Role::law_last, i);
    if (!head || keyword(i)) return 0;
    const bool in_capitals = text.capitalised(i) || (text.capitalised(i - 1) && !text[i - 1].opens_sentence);
    int start = name_start(i, in_capitals);
    int end = head.end;
    if (text[end].is('(') && text.match(Role::place, end + 1))
      end = text.skip(')', text.skip(Role::place, end + 1));
    const bool dated = year_end(end) > end;
    if (start == i && dated && text.plain_word(i - 1) && i > floor) start = i - 1;
    if (start == i) return 0;
    end = year_end(end);
    Source source = unknown(start, std::max(end, longer_title_end(end)));
    source.weak = !dated && !(*head.value == "firm" && text.capitalised(i) &&
                              (i - start > 1 || !text[start].opens_sentence));
    return add(source);
  }

  int unknown_with_head_first(int i) {
    const Match head = text.match(Role::law, i);
    if (!head || keyword(i) || text[head.end].opens_sentence || starts_citation(head.end)) return 0;
    if (text.start_of(Role::same, i) < i || text.start_of(Role::self, i) < i ||
        text.match(Role::same, head.end))
      return 0;
    const int first =
        text.match(Role::of, head.end) ? text.skip_articles(text.skip(Role::of, head.end)) : head.end;
    const bool in_capitals = text.capitalised(i) && text.capitalised(first);
    int end = text[first].number() ? first + 1 : words_end(head.end, in_capitals);
    if (end == head.end || text.match(Role::document, first)) return 0;
    if (const NameMatch inner = name_at(first)) end = std::max(end, inner.end);
    Source source = unknown(i, end);
    source.weak = !in_capitals || !(*head.value == "firm" || (*head.value == "titled" && first > head.end));
    read_date_after(source);
    return add(source);
  }

  // "Equality Act 2010 (c. 15)" and "el Estatuto, aprobado por el RDLeg 2/2015" are one mention.
  void read_number_after(Source& source) const {
    FormMatch form;
    if (text[source.end - 1].year() && text.match(Role::law_last, source.end - 2)) {
      form = patterns.match(text, source.end - 1);
    }
    if (form.end <= source.end) {
      const bool bracketed = text[source.end].is('(');
      const Match approved = text.match(Role::approved, text.skip(',', source.end));
      if (!bracketed && !approved) return;
      form =
          patterns.match(text, bracketed ? text.skip('(', source.end + 1) : text.skip_articles(approved.end));
      if (!form || form.kind != FormKind::instrument) return;
      if (bracketed) form.end = text.skip(')', form.end);
      if (approved) source.unknown_name_end = 0;
    }
    source.key = form.key, source.date = form.date, source.end = form.end, source.weak = false;
  }

  int add(Source source) {
    if (source.key.empty() && !source.decision) read_number_after(source);
    std::fill(coverage.begin() + source.start, coverage.begin() + source.end, std::ssize(scan.sources));
    scan.sources.push_back(source);
    return floor = source.end;
  }

  Scan& scan;
  Coverage coverage;
};

}  // namespace

Coverage find_sources(const Text& text, const Patterns& patterns, const Gazetteer& gazetteer, Scan& scan) {
  return SourceFinder(text, patterns, gazetteer, scan).run();
}

}  // namespace legalrag::routing
