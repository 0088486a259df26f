// Reads lists of provisions with their paths, whether the path follows the number ("42.1 b)") or
// comes first ("paragraph (a) of subsection (1) of section 123").
#include <algorithm>

#include "routing/paths.h"

namespace legalrag::routing {
namespace {

class ProvisionFinder : PathReader {
 public:
  ProvisionFinder(const Text& text, const Coverage& coverage, bool in_conversation, Scan& scan)
      : PathReader(text, coverage), in_conversation(in_conversation), scan(scan) {}

  void run() {
    for (int i = 0; i < text.size();) {
      Group group{.start = i};
      if (free(i) &&
          (read_keyword_group(group, i) || read_path_first(group, i) || read_bare_number(group, i))) {
        group.provisions.front().start = group.start;
        i = group.end = group.provisions.back().end;
        scan.groups.push_back(std::move(group));
      } else {
        ++i;
      }
    }
  }

 private:
  // "R. 412-14" is a number, where "r. 3.4" is a rule.
  bool coded(int i) const {
    const Match letters = text.match(Role::prefix, i);
    return letters && text[letters.end].number() && text[letters.end + 1].is('-') &&
           text[letters.end + 1].glued();
  }

  bool read_keyword_group(Group& group, int i) const {
    const Match several = text.match(Role::articles, i), series = text.match(Role::attachment, i);
    const Match keyword = series ? series : several ? several : text.match(Role::article, i);
    // The "s" of "client's 3 claims" and of "U.S. 12".
    if (!keyword || (text[i].letter() && (text[i].apostrophe || (text[i].dotted() && text[i - 1].letter()))))
      return false;
    // "DA" and "D.A." are provisions; "da" is a word.
    const bool plain_word =
        series && keyword.end == i + 1 && text[i].text.size() == 2 && !text[i].all_capitals();
    if (coded(i) || (plain_word && !text[i + 1].dot && !text[i + 1].ordinal)) return false;
    int at = text[i].letter() ? keyword.end : text.skip('/', text.skip(':', keyword.end));
    if (const Match sign = text.match(Role::part, at); sign && *sign.value == "number") at = sign.end;
    const Numeral number =
        text[at].opens_sentence && text[at - 1].text.size() > 5 ? Numeral{} : article(at, bool(series));
    // Without a number, "schedule" and "da" are seldom citations.
    const bool phrase = keyword.end > i + 1 || text.capitalised(i) || text.match(Role::of, keyword.end);
    if (!number && (!series || !phrase || text[i].text.size() <= 2)) return false;
    if (text[at].number() && text[at + 1].is('/') && text[at + 2].year() && free(at + 2))
      return false;  // "Reg. 5/2020"
    // "R1" and "ping -r 1" need an instrument, and "Schedule 2019" is no number of one.
    if (series && text[at].year()) return false;
    group.optional = !number || (text[i].letter() && !text[at].dot &&
                                 (text[i].capitalised || text[i - 1].is('-')) && text.match(Role::prefix, i));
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
    const bool continues =
        (in_conversation && text.match(Role::follow_up, text.skip('^', 0)).end >= lead && lead) ||
        text.start_of(Role::except, lead) < lead ||
        (lead < i && !scan.groups.empty() &&
         (text.start_of(Role::also, lead) < lead || text.start_of(Role::negation, lead) < lead));
    group.provisions.push_back({i, number.end, "", number.text});
    read_list(group, false, coded ? SIZE_MAX : kShortList);
    const int end = group.provisions.back().end;
    if (coded || names_owner(i, end) ||
        (continues && (text.ends_clause(end) || covering(coverage, end) == kDate))) {
      group.optional = !coded;
      return true;
    }
    group.provisions.clear();
    return false;
  }

  // "el 1902 CC" and "311-1 du code pénal", but not "125 cc", "la reforma de 1981 del Código" or "the 2010
  // Equality Act".
  bool names_owner(int i, int end) const {
    const int name = text.skip_articles(text.skip(Role::of, end)), owner = covering(coverage, name);
    if (owner < 0 || !scan.sources[owner].entry || text[i - 1].is('/') || text[i - 1].is('-')) return false;
    const Source& source = scan.sources[owner];
    if (text.match(Role::law_last, source.end - 1 - text[source.end - 1].year())) return false;
    if (text.start_of(Role::the, i) < i || text[i + 1].is('-') || text.match(Role::suffix, i + 1))
      return true;
    if (text[i + 1].dotted() && text[name].text.size() <= 3 && text[name].all_capitals())
      return false;  // "a 3.65 ERA"
    return name == end && (!source.weak || text[name + 1].dotted()) &&
           (!text[i].year() || !text[i - 1].word() || text[name].text.size() <= 4);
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
      for (Numeral step; paths.size() == 1 && paths[0].size() < kDeepest && (step = inner_step(i));
           end = i = step.end) {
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
    if (!in_conversation || paths[0].empty() || !part_word(group.start) || text.match(Role::of, end))
      return false;
    for (const Path& path : paths) group.provisions.push_back({group.start, end, "", "", path});
    group.optional = true;
    return true;
  }

  void read_list(Group& group, bool several, std::size_t longest = SIZE_MAX) const {
    for (bool listing_parts = read_path(group);; listing_parts |= read_path(group)) {
      Provision& last = group.provisions.back();
      const Separator next = separator(last.end);
      if (!next.end || group.provisions.size() >= longest) return;
      const int i = text.match(Role::the, next.end) && !text[next.end].letter() &&
                            !(text[next.end].all_capitals() && text.match(Role::prefix, next.end))
                        ? next.end + 1
                        : next.end;
      // "au deuxième alinéa de l'article 6" and "le 2 de l'article 6" are no members of this list.
      const Numeral nth = ordinal(i);
      if ((nth && !text[i].number() && part_word(nth.end)) ||
          (label(i) && leads_to_article(label(i).end, false)))
        return;
      if (!last.path.empty() && read_sibling(group, i, next, several, listing_parts)) {
        listing_parts &= next.comma_only;
        continue;
      }
      listing_parts = false;
      const bool repeats_keyword = next.range && text.match(Role::article, i) && !coded(i);
      const int at = repeats_keyword ? text.skip(Role::article, i) : i;
      const Numeral number = article(at, !last.series.empty() && roman(at) && text[at].all_capitals());
      if (!number || (!several && !repeats_keyword && !may_end(number.end))) return;
      if (text[number.end].is('/') || text[number.end].is('%') ||
          text.match(Role::month, text.skip(Role::of, number.end)))
        return;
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

  const bool in_conversation;
  Scan& scan;
};

}  // namespace

void find_provisions(const Text& text, const Coverage& coverage, bool in_conversation, Scan& scan) {
  ProvisionFinder(text, coverage, in_conversation, scan).run();
}

}  // namespace legalrag::routing
