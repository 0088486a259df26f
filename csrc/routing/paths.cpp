#include "routing/paths.h"

namespace legalrag::routing {
namespace {

// The labels after `first` up to `last`: (1) to (3), a) a d).
Path labels_through(const std::string& first, const std::string& last) {
  Path labels;
  if (numeric(first) && numeric(last)) {
    for (int n = value_of(first) + 1; n < value_of(last) && labels.size() < kMostSiblings; ++n) {
      labels.push_back(std::to_string(n));
    }
  } else if (first.size() == 1 && last.size() == 1 && first != "i") {
    for (char letter = first[0] + 1; letter < last[0]; ++letter) labels.emplace_back(1, letter);
  }
  labels.push_back(last);
  return labels;
}

}  // namespace

Match PathReader::part_word(int i) const {
  const Match one = text.match(Role::part, i);
  return !free(i) ? Match{} : one ? one : text.match(Role::parts, i);
}

Numeral PathReader::inner_step(int i) const {
  if (const Numeral step = bracketed(i)) return step;
  if (text[i].dotted() || (text[i].letter() && text[i + 1].is(')'))) return label(i);
  const Match word = part_word(text.skip(',', i));
  return word ? label(word.end) : Numeral{};
}

int PathReader::read_labels(int i, Path& labels) const {
  if (const Match division = free(i) ? text.match(Role::division, i) : Match{}) {
    labels = {""};
    const Token& name = text[division.end];  // "Ier" is a Roman numeral with its ending
    return name.text == "ier"                                              ? division.end + 1
           : name.word() && !name.capitalised && text.common(division.end) ? 0
                                                                           : label(division.end).end;
  }
  const Match word = part_word(i);
  Numeral step = word ? label(word.end) : ordinal(i);
  if (!word && !step && roman(i) && text[i].all_capitals() && text.start_of(Role::the, i) < i)
    step = {i + 1, text[i].text};
  if (!step) return 0;
  labels = {step.text};
  if (!word && part_word(step.end)) return part_word(step.end).end;
  if (const Numeral other = word ? Numeral{} : ordinal(text.skip(Role::also, step.end));
      other && part_word(other.end)) {
    labels.push_back(other.text);
    return part_word(other.end).end;
  }
  if (!word && !text[i].ordinal && !roman(i)) return 0;
  for (Separator next; labels.size() < kMostSiblings && (next = separator(step.end)).end;) {
    const Numeral more = label(next.end);
    if (!more || numeric(more.text) != numeric(step.text) || part_label(next.end)) break;
    for (const std::string& added : next.range ? labels_through(step.text, more.text) : Path{more.text})
      labels.push_back(added);
    step = more;
  }
  return step.end;
}

Separator PathReader::separator(int i) const {
  const int after_comma = text.skip(',', i);
  if (!free(after_comma) || text[i].opens_sentence) return {};
  if (const Match also = text.match(Role::also, after_comma); also && !text[also.end].is(')'))
    return {also.end};
  if (const Match to = text.match(Role::to, i); to && !text[to.end].dot && !text[to.end].is(')'))
    return {to.end, true};
  return after_comma > i ? Separator{after_comma, false, true} : Separator{};
}

bool PathReader::may_end(int i) const {
  return text.ends_clause(i) || text[i].dot || !free(i) || text.match(Role::of, i) || separator(i).end ||
         part_word(i);
}

bool PathReader::read_path(Group& group) const {
  bool plural = false;
  for (std::size_t steps = 0; steps < kMostSiblings && group.provisions.back().path.size() < kDeepest;
       ++steps) {
    Provision& last = group.provisions.back();
    const int i = last.end, loose = text.skip(',', i);
    const Token& token = text[i];
    if (token.opens_sentence || (token.is('(') && (token.new_line || token.dot))) break;
    Numeral step = bracketed(i);
    if (step && !last.path.empty() && text[i - 1].is(')') && numeric(step.text) &&
        numeric(last.path.back()) && value_of(step.text) > value_of(last.path.back())) {
      add_sibling(group, i, step, false);  // "s. 270(4)(5)"
      continue;
    }
    const bool separated = separator(i).end > loose && article(separator(i).end, false);
    if (!step && !separated && (token.dotted() || (token.letter() && may_end(i + 1))) && !part_label(i)) {
      step = label(i);
      if (step && token.number() && text[i + 1].letter() && step.end == i + 2 && !text[i + 1].capitalised)
        step = {i + 1, token.text};
      if (step && last.path.empty()) last.dotted = true;
    }
    if (!step && token.is('/') && token.glued() && text[i + 1].value < 1000 && text[last.start + 1].is('/')) {
      step = label(part_word(i + 1) ? i + 3 : i + 1);
    }
    if (!step && text[loose].letter() && text[loose + 1].is(')') &&
        (last.path.empty() || numeric(last.path.back()))) {
      step = label(loose);
    }
    if (!step && (step = part_label(loose))) plural = bool(text.match(Role::parts, loose));
    if (!step && !last.series.empty() && last.path.empty() && text.match(Role::article, i)) {
      step = label(text.skip(Role::article, i));
    }
    if (!step && !last.series.empty() && text.match(Role::division, loose) && label(loose + 1)) {
      last.end = label(loose + 1).end;  // paragraphs are numbered through a schedule's parts
      continue;
    }
    if (const Numeral nth = step ? Numeral{} : ordinal(loose); nth && !leads_to_article(nth.end)) {
      const Numeral other = ordinal(text.skip(Role::also, nth.end));  // "primo e secondo comma"
      if (other && part_word(other.end)) {
        last.path.push_back(nth.text), last.end = nth.end;
        add_sibling(group, nth.end, {part_word(other.end).end, other.text}, false);
        continue;
      }
      if (part_word(nth.end))
        step = {part_word(nth.end).end, nth.text};
      else if (text[loose].ordinal && !text[i - 1].ordinal)
        step = nth;
    }
    if (!step && roman(loose) && text[loose].all_capitals() && may_end(loose + 1) &&
        !text[loose + 1].apostrophe) {
      step = {loose + 1, text[loose].text};
    }
    if (!step) break;
    last.path.push_back(step.text), last.end = step.end;
  }
  return plural;
}

bool PathReader::leads_to_article(int i, bool or_attachment) const {
  for (std::size_t depth = 0; depth < kDeepest; ++depth) {
    const Match of = text.match(Role::of, std::max(i, part_word(i).end));
    if (!of || !free(i = text.skip_articles(of.end))) return false;
    if (text.match(Role::article, i)) return true;
    if (text.match(Role::attachment, i)) return or_attachment;
    if (!(i = label(std::max(i, part_word(i).end)).end)) return false;
  }
  return false;
}

Numeral PathReader::part_label(int i) const {
  const Match word = part_word(i);
  const Numeral step = word ? label(word.end) : Numeral{};
  if (!step || leads_to_article(step.end)) return {};
  return text[i].letter() && !text[word.end].number() ? Numeral{} : step;
}

bool PathReader::add_sibling(Group& group, int start, const Numeral& step, bool range) {
  Provision sibling = group.provisions.back();
  Path& path = sibling.path;
  while (!path.empty() && numeric(path.back()) != numeric(step.text)) path.pop_back();
  if (path.empty()) return false;
  const auto is_roman = [](const std::string& label) {
    return label.find_first_not_of("ivx") == std::string::npos;
  };
  if (path.size() > 2 && is_roman(path.back()) && !is_roman(step.text)) path.pop_back();
  sibling.start = start, sibling.end = step.end;
  for (const std::string& label : range ? labels_through(path.back(), step.text) : Path{step.text}) {
    path.back() = label;
    group.provisions.push_back(sibling);
  }
  return true;
}

bool PathReader::read_sibling(Group& group, int i, const Separator& next, bool several,
                              bool listing_parts) const {
  const Provision& last = group.provisions.back();
  const Numeral named = part_label(i);
  const Numeral step = named ? named : label(i);
  if (!step) return false;
  if (!named && !text[i].is('(')) {
    if (!numeric(step.text)) {
      if (!text[step.end - 1].is(')') && !listing_parts) return false;
    } else {
      const int value = value_of(step.text);
      const bool follows = numeric(last.path.back()) && value >= value_of(last.path.back()) &&
                           may_end(step.end) && !text[step.end].dotted() && !text[step.end].is('(') &&
                           !text[step.end].is('-');
      const bool in_schedule = !last.series.empty() && last.path.size() == 1;
      if (!(listing_parts && in_schedule) &&
          (!follows || (!listing_parts && (several || value >= value_of(last.number)))))
        return false;
    }
  }
  return add_sibling(group, i, step, next.range);
}

}  // namespace legalrag::routing
