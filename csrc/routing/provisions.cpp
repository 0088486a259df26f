// Reads lists of provisions with their paths, whether the path follows the number ("42.1 b)") or
// comes first ("paragraph (a) of subsection (1) of section 123").
#include <algorithm>

#include "routing/numbers.h"

namespace legalrag::routing {
namespace {

using Path = std::vector<std::string>;
constexpr std::size_t kDeepest = 8, kMostSiblings = 40;
constexpr std::size_t kShortList = 8;  // a list that may prove to be no citation is read again from its next member

bool numeric(const std::string& label) { return label[0] >= '0' && label[0] <= '9'; }
int value_of(const std::string& label) { return label.size() < 10 ? std::atoi(label.c_str()) : 0; }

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

struct Separator {
  int end = 0;
  bool range = false, comma_only = false;
};

class ProvisionFinder : NumberReader {
 public:
  ProvisionFinder(const Text& text, const Coverage& coverage, bool in_conversation, Scan& scan)
      : NumberReader(text, coverage), in_conversation(in_conversation), scan(scan) {}

  void run() {
    for (int i = 0; i < text.size();) {
      Group group{.start = i};
      if (free(i) && (read_keyword_group(group, i) || read_path_first(group, i) || read_bare_number(group, i))) {
        group.provisions.front().start = group.start;
        i = group.end = group.provisions.back().end;
        scan.groups.push_back(std::move(group));
      } else {
        ++i;
      }
    }
  }

 private:
  Match part_word(int i) const {
    const Match one = text.match(Role::part, i);
    return !free(i) ? Match{} : one ? one : text.match(Role::parts, i);
  }

  // "R. 412-14" is a number, where "r. 3.4" is a rule.
  bool coded(int i) const {
    const Match letters = text.match(Role::prefix, i);
    return letters && text[letters.end].number() && text[letters.end + 1].is('-') && text[letters.end + 1].glued();
  }

  bool read_keyword_group(Group& group, int i) const {
    const Match several = text.match(Role::articles, i), series = text.match(Role::attachment, i);
    const Match keyword = series ? series : several ? several : text.match(Role::article, i);
    // The "s" of "client's 3 claims" and of "U.S. 12".
    if (!keyword || (text[i].letter() && (text[i].apostrophe || (text[i].dotted() && text[i - 1].letter())))) return false;
    if (coded(i)) return false;
    int at = text.skip('/', text.skip(':', keyword.end));
    if (const Match sign = text.match(Role::part, at); sign && *sign.value == "number") at = sign.end;
    const Numeral number = text[at].opens_sentence && text[at - 1].text.size() > 5 ? Numeral{} : article(at, bool(series));
    // Without a number, "schedule" and "da" are seldom citations.
    const bool phrase = keyword.end > i + 1 || text.capitalised(i) || text.match(Role::of, keyword.end);
    if (!number && (!series || !phrase || text[i].text.size() <= 2)) return false;
    if (text[at].number() && text[at + 1].is('/') && text[at + 2].year()) return false;  // "Reg. 5/2020"
    group.optional = !number;
    group.provisions.push_back({i, number ? number.end : keyword.end, *keyword.value, number.text});
    number ? read_list(group, bool(several) || series) : void(read_path(group));
    if (!series) move_into_attachment(group);
    return true;
  }

  // "Article 8 of Schedule 1" is a path within that schedule.
  void move_into_attachment(Group& group) const {
    const Match of = text.match(Role::of, group.provisions.back().end);
    const int i = text.skip_articles(of.end);
    const Match series = of && free(i) ? text.match(Role::attachment, i) : Match{};
    if (!series) return;
    const Numeral number = article(series.end, true);
    for (Provision& provision : group.provisions) {
      provision.path.insert(provision.path.begin(), provision.number);
      provision.series = *series.value, provision.number = number.text, provision.through.clear();
    }
    group.provisions.back().end = number ? number.end : series.end;
  }

  // "article L. 233-3" needs no keyword; nor does "el 43" in "¿y el 43?" or "salvo el 68".
  bool read_bare_number(Group& group, int i) const {
    const Numeral number = text[i].number() || text.match(Role::prefix, i) ? article(i, false) : Numeral{};
    if (!number || (!text[i].space && i && text[i - 1].kind != Token::kMark)) return false;
    const bool coded = this->coded(i);
    const int lead = text.start_of(Role::the, i);
    const bool continues = (in_conversation && text.match(Role::follow_up, text.skip('^', 0)).end >= lead && lead) ||
                           text.start_of(Role::except, lead) < lead ||
                           (lead < i && !scan.groups.empty() && (text.start_of(Role::also, lead) < lead || text.start_of(Role::negation, lead) < lead));
    group.provisions.push_back({i, number.end, "", number.text});
    read_list(group, false, coded ? SIZE_MAX : kShortList);
    const int end = group.provisions.back().end;
    if (coded || names_owner(i, end) || (continues && (text.ends_clause(end) || covering(coverage, end) == kDate))) {
      group.optional = !coded;
      return true;
    }
    group.provisions.clear();
    return false;
  }

  // "el 1902 CC" and "311-1 du code pénal", but not "125 cc", "la reforma de 1981 del Código" or "the 2010 Equality Act".
  bool names_owner(int i, int end) const {
    const int name = text.skip_articles(text.skip(Role::of, end)), owner = covering(coverage, name);
    if (owner < 0 || !scan.sources[owner].entry || text[i - 1].is('/') || text[i - 1].is('-')) return false;
    const Source& source = scan.sources[owner];
    if (text.match(Role::law_last, source.end - 1) || text.match(Role::law_last, source.end - 2)) return false;
    if (text.start_of(Role::the, i) < i || text[i + 1].is('-') || text.match(Role::suffix, i + 1)) return true;
    return name == end && (!source.weak || text[name + 1].dotted()) && (!text[i].year() || !text[i - 1].word() || text[name].text.size() <= 4);
  }

  bool read_path_first(Group& group, int i) const {
    std::vector<Path> paths = {{}};
    int end = i;
    for (std::size_t depth = 0; depth < kDeepest; ++depth) {
      Path labels;
      const int labels_end = read_labels(i, labels);
      if (!labels_end) break;
      if (labels.size() * paths.size() > kMostSiblings) return false;
      std::vector<Path> deeper;
      for (const std::string& label : labels) {
        for (Path path : paths) {
          if (!label.empty()) path.insert(path.begin(), label);
          deeper.push_back(std::move(path));
        }
      }
      paths = std::move(deeper);
      end = i = labels_end;
      for (Numeral step; paths.size() == 1 && paths[0].size() < kDeepest && (step = inner_step(i)); end = i = step.end) {
        paths[0].push_back(step.text);
      }
      const Match of = text.match(Role::of, text.skip(',', i));
      i = text.skip_articles(of ? of.end : text.skip(',', i));
      if (!free(i) || !read_keyword_group(group, i)) continue;
      const Provision first = group.provisions.front();
      group.provisions.erase(group.provisions.begin());
      for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
        Provision& copy = *group.provisions.insert(group.provisions.begin(), first);
        copy.start = group.start;
        copy.path.insert(copy.path.end(), path->begin(), path->end());
      }
      return true;
    }
    // A part or a chapter stands for its whole instrument.
    if (end > group.start && paths[0].empty()) {
      group.provisions.push_back({group.start, end});
      return group.optional = true;
    }
    // "¿y el apartado 2?" is a part of the article that was last spoken of.
    if (!in_conversation || paths[0].empty() || !part_word(group.start) || text.match(Role::of, end)) return false;
    for (const Path& path : paths) group.provisions.push_back({group.start, end, "", "", path});
    group.optional = true;
    return true;
  }

  // The "(a)" of "subsection (1)(a) of" and of "apartado 1, letra a) del".
  Numeral inner_step(int i) const {
    if (const Numeral step = bracketed(i)) return step;
    if (text[i].dotted() || (text[i].letter() && text[i + 1].is(')'))) return label(i);
    const Match word = part_word(text.skip(',', i));
    return word ? label(word.end) : Numeral{};
  }

  // "apartados 1 y 2", "deuxième alinéa", "2°"; a division gives one empty label.
  int read_labels(int i, Path& labels) const {
    if (const Match division = free(i) ? text.match(Role::division, i) : Match{}) {
      labels = {""};
      const Token& name = text[division.end];  // "Ier" is a Roman numeral with its ending
      return name.text == "ier" ? division.end + 1 : name.word() && !name.capitalised && text.common(division.end) ? 0 : label(division.end).end;
    }
    const Match word = part_word(i);
    Numeral step = word ? label(word.end) : ordinal(i);
    if (!word && !step && roman(i) && text[i].all_capitals() && text.start_of(Role::the, i) < i) step = {i + 1, text[i].text};
    if (!step) return 0;
    labels = {step.text};
    if (!word && part_word(step.end)) return part_word(step.end).end;
    if (const Numeral other = word ? Numeral{} : ordinal(text.skip(Role::also, step.end)); other && part_word(other.end)) {
      labels.push_back(other.text);
      return part_word(other.end).end;
    }
    if (!word && !text[i].ordinal && !roman(i)) return 0;
    for (Separator next; labels.size() < kMostSiblings && (next = separator(step.end)).end;) {
      const Numeral more = label(next.end);
      if (!more || numeric(more.text) != numeric(step.text) || part_word(next.end)) break;
      for (const std::string& added : next.range ? labels_through(step.text, more.text) : Path{more.text}) labels.push_back(added);
      step = more;
    }
    return step.end;
  }

  Separator separator(int i) const {
    const int after_comma = text.skip(',', i);
    if (!free(after_comma) || text[i].opens_sentence) return {};
    if (const Match also = text.match(Role::also, after_comma); also && !text[also.end].is(')')) return {also.end};
    if (const Match to = text.match(Role::to, i); to && !text[to.end].dot && !text[to.end].is(')')) return {to.end, true};
    return after_comma > i ? Separator{after_comma, false, true} : Separator{};
  }

  // Whether a citation can end before token `i`, so that "3" in "s. 13, 3 months later" is no member.
  bool may_end(int i) const {
    return text.ends_clause(i) || text[i].dot || !free(i) || text.match(Role::of, i) || separator(i).end || part_word(i);
  }

  // Extends the last provision's path. Returns whether its last step came after a plural: "commi 1".
  bool read_path(Group& group) const {
    bool plural = false;
    for (std::size_t steps = 0; steps < kMostSiblings && group.provisions.back().path.size() < kDeepest; ++steps) {
      Provision& last = group.provisions.back();
      const int i = last.end, loose = text.skip(',', i);
      const Token& token = text[i];
      if (token.opens_sentence) break;
      Numeral step = bracketed(i);
      if (step && !last.path.empty() && text[i - 1].is(')') && numeric(step.text) && numeric(last.path.back()) &&
          value_of(step.text) > value_of(last.path.back())) {
        add_sibling(group, i, step, false);  // "s. 270(4)(5)"
        continue;
      }
      const bool separated = separator(i).end > loose && article(separator(i).end, false);
      if (!step && !separated && (token.dotted() || (token.letter() && may_end(i + 1))) && !part_label(i)) {
        step = label(i);
        if (step && token.number() && text[i + 1].letter() && step.end == i + 2 && !text[i + 1].capitalised) step = {i + 1, token.text};
        if (step && last.path.empty()) last.dotted = true;
      }
      if (!step && token.is('/') && token.glued() && text[i + 1].value < 1000 && text[last.start + 1].is('/')) {
        step = label(part_word(i + 1) ? i + 3 : i + 1);
      }
      if (!step && text[loose].letter() && text[loose + 1].is(')') && (last.path.empty() || numeric(last.path.back()))) {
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
      if (const Numeral nth = step ? Numeral{} : ordinal(loose)) {
        const Numeral other = ordinal(text.skip(Role::also, nth.end));  // "primo e secondo comma"
        if (other && part_word(other.end)) {
          last.path.push_back(nth.text), last.end = nth.end;
          add_sibling(group, nth.end, {part_word(other.end).end, other.text}, false);
          continue;
        }
        if (part_word(nth.end)) step = {part_word(nth.end).end, nth.text};
        else if (text[loose].ordinal && !text[i - 1].ordinal) step = nth;
      }
      if (!step && roman(loose) && text[loose].all_capitals() && may_end(loose + 1) && !text[loose + 1].apostrophe) {
        step = {loose + 1, text[loose].text};
      }
      if (!step) break;
      last.path.push_back(step.text), last.end = step.end;
    }
    return plural;
  }

  Numeral part_label(int i) const {
    const Match word = part_word(i);
    // "art. 5, apartado 2 del artículo 6" starts another citation.
    const Numeral step = word ? label(word.end) : Numeral{};
    const int after = text.skip_articles(text.skip(Role::of, step.end));
    if (!step || (after > step.end && (text.match(Role::article, after) || text.match(Role::attachment, after)))) return {};
    return text[i].letter() && !text[word.end].number() ? Numeral{} : step;
  }

  // The last provision again, with `step` in place of its deepest step of the same kind.
  static bool add_sibling(Group& group, int start, const Numeral& step, bool range) {
    Provision sibling = group.provisions.back();
    Path& path = sibling.path;
    while (!path.empty() && numeric(path.back()) != numeric(step.text)) path.pop_back();
    if (path.empty()) return false;
    const auto is_roman = [](const std::string& label) { return label.find_first_not_of("ivx") == std::string::npos; };
    if (path.size() > 2 && is_roman(path.back()) && !is_roman(step.text)) path.pop_back();
    sibling.start = start, sibling.end = step.end;
    for (const std::string& label : range ? labels_through(path.back(), step.text) : Path{step.text}) {
      path.back() = label;
      group.provisions.push_back(sibling);
    }
    return true;
  }

  void read_list(Group& group, bool several, std::size_t longest = SIZE_MAX) const {
    for (bool listing_parts = read_path(group);; listing_parts |= read_path(group)) {
      Provision& last = group.provisions.back();
      const Separator next = separator(last.end);
      if (!next.end || group.provisions.size() >= longest) return;
      const int i = text.match(Role::the, next.end) && !text[next.end].letter() ? next.end + 1 : next.end;
      if (!last.path.empty() && read_sibling(group, i, next, several, listing_parts)) {
        listing_parts &= next.comma_only;
        continue;
      }
      listing_parts = false;
      const bool repeats_keyword = next.range && text.match(Role::article, i) && !coded(i);
      const int at = repeats_keyword ? text.skip(Role::article, i) : i;
      const Numeral number = article(at, !last.series.empty() && roman(at) && text[at].all_capitals());
      if (!number || (!several && !repeats_keyword && !may_end(number.end))) return;
      if (text[number.end].is('/') || text[number.end].is('%') || text.match(Role::month, text.skip(Role::of, number.end))) return;
      const bool smaller = numeric(number.text) && value_of(number.text) < value_of(last.number);
      if (next.range && smaller) {
        if (!part_word(last.end)) return;
        last.path.push_back(number.text), last.end = number.end;  // "1240 al 2" is an alinéa
      } else if (next.range) {
        last.through = number.text, last.end = number.end, last.path.clear();
      } else if (next.comma_only && !several && smaller && last.path.empty()) {
        last.path.push_back(number.text), last.end = number.end;
      } else {
        group.provisions.push_back({at, number.end, last.series, number.text});
      }
    }
  }

  bool read_sibling(Group& group, int i, const Separator& next, bool several, bool listing_parts) const {
    const Provision& last = group.provisions.back();
    const Numeral named = part_label(i);
    const Numeral step = named ? named : label(i);
    if (!step) return false;
    if (!named && !text[i].is('(')) {
      if (!numeric(step.text)) {
        if (!text[step.end - 1].is(')') && !listing_parts) return false;
      } else {
        const int value = value_of(step.text);
        const bool follows = numeric(last.path.back()) && value >= value_of(last.path.back()) && may_end(step.end) &&
                             !text[step.end].dotted() && !text[step.end].is('(') && !text[step.end].is('-');
        const bool in_schedule = !last.series.empty() && last.path.size() == 1;
        if (!(listing_parts && in_schedule) && (!follows || (!listing_parts && (several || value >= value_of(last.number))))) return false;
      }
    }
    return add_sibling(group, i, step, next.range);
  }

  const bool in_conversation;
  Scan& scan;
};

}  // namespace

void find_provisions(const Text& text, const Coverage& coverage, bool in_conversation, Scan& scan) {
  ProvisionFinder(text, coverage, in_conversation, scan).run();
}

}  // namespace legalrag::routing
