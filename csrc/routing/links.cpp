// Gives each group of provisions its owner. Only grammar joins them, never nearness.
#include <algorithm>

#include "routing/scan.h"

namespace legalrag::routing {
namespace {

constexpr int kLongestAside = 12;  // tokens

class Linker {
 public:
  Linker(const Text& text, const Coverage& coverage, Scan& scan)
      : text(text), coverage(coverage), sources(scan.sources), groups(scan.groups) {}

  void run() {
    leads.resize(sources.size()), trails.resize(sources.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Group& group = groups[g];
      int before = owner_before(group);
      if (before >= 0 && trails[before]) before = kNobody;
      if (before == kNobody && g && groups[g - 1].owner >= 0 && leads[groups[g - 1].owner] &&
          (listed(groups[g - 1].end, group.start) || in_aside(groups[g - 1].end, group.start))) {
        before = groups[g - 1].owner;
      }
      bool stated = false;
      const int after = owner_after(group, g + 1 < groups.size() ? groups[g + 1].start : -1, stated);
      if (after != kNobody && (stated || before == kNobody)) {
        group.owner = after;
        if (after >= 0 && after < std::ssize(trails)) trails[after] = true;
      } else if ((group.owner = before) >= 0) {
        leads[before] = true;
      }
      if (group.owner != kSame) group.noun.clear();
      leads.resize(sources.size()), trails.resize(sources.size());
    }
    // "article 5 and article 6 of the Act"
    for (std::size_t g = groups.size(); g-- > 1;) {
      Group& earlier = groups[g - 1];
      const int owner = groups[g].owner;
      if (earlier.owner == kNobody && !earlier.optional && !(owner >= 0 && leads[owner]) &&
          listed(earlier.end, groups[g].start)) {
        earlier.owner = owner, earlier.noun = groups[g].noun, earlier.inferred = true;
      }
    }
    for (const Group& group : groups) {
      if (group.owner >= 0) sources[group.owner].owns = true;
    }
    share_between_owners();
    link_within_sentences();
    mark_exclusions();
  }

 private:
  int instrument_at(int i) const {
    const int source = covering(coverage, i);
    return source >= 0 && !sources[source].decision ? source : kNobody;
  }

  // The "of" in "section 2 of, and Schedule 2 to, the Act".
  bool dangles(int of) const { return text[of + 1].is(',') || text.match(Role::also, of + 1); }

  // Whether only "and", ", ", "(with" or "except" lies between two tokens.
  bool listed(int i, int end) const {
    const int start = i;
    for (int step = 0; step < 8 && i < end && !text[i].opens_sentence; ++step) {
      if (text[i].is(',') || text[i].is('(') || text[i].is(')')) {
        ++i;
        continue;
      }
      int next = i;
      for (Role role :
           {Role::also, Role::the, Role::with, Role::except, Role::negation, Role::contrast, Role::of}) {
        if (role != Role::of || i > start || dangles(i)) next = std::max(next, text.skip(role, i));
      }
      if (text[i + 1].is(',')) next = std::max(next, text.skip(Role::to, i));  // "Schedule 2 to, and"
      if (next == i) return false;
      i = next;
    }
    return i == end && (!text[end].opens_sentence || text[end - 1].is(','));
  }

  // Whether token `at` lies in brackets that open at `i` with a word such as "with".
  bool in_aside(int i, int at) const {
    if (!text[i].is('(') || !text.match(Role::with, i + 1) || at - i > kLongestAside) return false;
    for (++i; i < at; ++i) {
      if (text[i].is(')') || covering(coverage, i) != kFree) return false;
    }
    return true;
  }

  // Where the brackets open that close before token `end`: "the Act (as amended), s. 13".
  int aside_start(int end) const {
    for (int i = end - 1, depth = 0; text[end - 1].is(')') && i > end - kLongestAside; --i) {
      if (covering(coverage, i) != kFree || text.match(Role::article, i).end == i + 1) break;
      if (!(depth += text[i].is(')') - text[i].is('('))) return i;
    }
    return end;
  }

  int owner_before(const Group& group) const {
    const Token& first = text[group.start];
    int i = group.start;
    if (first.opens_sentence && !(text[i - 1].letter() && text[i - 1].dot)) return kNobody;
    if (first.new_line && text[i - 1].kind != Token::kMark) return kNobody;
    i = text.start_of(Role::with, text.start_of(Role::except, text.start_of(Role::the, i)));
    for (int marks = 0; marks < 2 && text[i - 1].kind == Token::kMark && instrument_at(i - 1) < 0;
         ++marks, --i) {
      if (const int open = aside_start(i); open < i) {
        i = open;
        break;
      }
      if (text[i - 1].text.find_first_of(",:(/~-") == std::string::npos) return kNobody;
    }
    if (text[i - 1].letter() && text[i - 1].apostrophe) --i;  // "the GDPR's Article 5"
    if (text.start_of(Role::document, i) < i && instrument_at(i - 1) < 0) return kDocument;
    const int source = instrument_at(i - 1);
    if (source < 0 || (sources[source].weak && !sources[source].entry)) return kNobody;
    // "bajo el CC, el artículo 5 de..." is left to the rule for sentences.
    return text.start_of(Role::the, group.start) < group.start && text[i].is(',') &&
                   !text.match(Role::except, i + 1)
               ? kNobody
               : source;
  }

  // Past "(direct discrimination)" and "y siguientes".
  int skip_aside(int i) const {
    if (text[i].is('(') && instrument_at(i + 1) < 0) {
      for (int end = i + 1;
           end < i + kLongestAside && covering(coverage, end) == kFree && !text[end].number(); ++end) {
        if (text[end].is(')')) return end + 1;
      }
    }
    return text.skip(Role::with, i);
  }

  // `stated`: a word such as "of" says whose provision it is.
  int owner_after(Group& group, int next_group, bool& stated) {
    int i = skip_aside(group.end);
    for (int marks = 0; marks < 2 && text[i].is(')'); ++marks) ++i;
    if (text[i].opens_sentence && (text[i].capitalised || !text.match(Role::of, i))) return kNobody;
    const int unmarked = i;
    if (text[i].is(',') || text[i].is('(') || text[i].is('-')) ++i;
    if (const int source = instrument_at(i); source >= 0) {
      const bool doubtful = sources[source].weak && !sources[source].entry && i > unmarked;
      stated = i == unmarked && !text[i].new_line && !text[sources[source].end].word();
      return doubtful || text[i].new_line ? kNobody : source;
    }
    const Match of = text.match(Role::of, i);
    const bool in_schedule =
        !group.provisions.back().series.empty() && text.match(Role::to, i) && text[i].word();
    const bool within = !of && i == unmarked && (in_schedule || text.match(Role::scope, i));
    if (of || within)
      i = of ? of.end : std::max(text.skip(Role::to, i), text.skip(Role::scope, i));
    else if (i > unmarked)
      return kNobody;
    stated = bool(of) || in_schedule;
    if (stated) i = text.skip(',', i);

    int pointer = kNobody;
    for (int step = 0; step < 8 && instrument_at(i) < 0; ++step) {
      if (text.match(Role::same, i)) pointer = kSame;
      if (text.match(Role::self, i)) pointer = kSelf;
      int next = std::max({text.skip(Role::the, i), text.skip(Role::same, i), text.skip(Role::self, i)});
      if (const int noun = text.skip(Role::law, i); noun > i && instrument_at(noun) >= 0) next = noun;
      if (of && text[i].year() && instrument_at(i + 1) >= 0) {  // "the 2010 Equality Act"
        sources[instrument_at(++next)].date.year = text[i].value;
      }
      if (next == i) break;
      i = next;
    }
    if (const int source = instrument_at(i); source >= 0) {
      const bool real = sources[source].entry || !sources[source].weak;
      return of || (within && real) ? source : kNobody;
    }
    if (i == next_group && text[unmarked].is(',')) return kNobody;  // ", de l'article 6" goes on with a list
    if (!of && pointer != kNobody && !within && text.ends_clause(i)) return pointer;  // "ibid."
    if (in_schedule &&
        (pointer != kNobody || text[i].year() || text.capitalised(i) || text.match(Role::law_last, i))) {
      return unnamed_owner(group, i, pointer);
    }
    if (!of) return within ? kNobody : unknown_abbreviation(i);
    const int owner = unnamed_owner(group, i, pointer);
    // "the duty in article 5 of reporting": without "the", what follows is seldom its owner.
    const bool bare = i == of.end && (text[of.end - 1].text.size() < 3 && text[of.end - 1].text != "du");
    if (owner != kOther || !(bare || text[unmarked].is(','))) return owner;
    stated = false;
    return kDoubted;
  }

  int unnamed_owner(Group& group, int i, int pointer) {
    for (int at = i; at < i + 4 && text[at].word(); ++at) {
      if (text.match(Role::document, at)) return kDocument;
    }
    if (const int end = std::max(text.skip(Role::law, i), text.skip(Role::law_last, i)); end > i) {
      if (pointer != kSelf) group.noun = text[i].text;
      if (pointer != kNobody) return pointer;
      return text.match(Role::about, end) || text.match(Role::of, end) ? kOther
                                                                       : kSame;  // "the Act on housing"
    }
    if (text.ends_clause(i) && pointer != kNobody) return pointer;
    if (text[i].year() && text.match(Role::law_last, i + 1)) return add_unknown(i, i + 2);
    if (!text.capitalised(i) || !text.plain_word(i))
      return text[i].word() && text.common(i) && !text.plain_word(i + 1) ? kNobody : kOther;
    int end = i + 1;
    while (end < i + kLongestAside && text.capitalised(end) && !text[end].opens_sentence &&
           covering(coverage, end) == kFree)
      ++end;
    return add_unknown(i, end);
  }

  int unknown_abbreviation(int i) {
    const Token& token = text[i];
    const bool abbreviation = token.capitals >= 2 && !text.shouts() && covering(coverage, i) == kFree;
    return abbreviation ? add_unknown(i, i + 1 + text[i + 1].year()) : kNobody;
  }

  int add_unknown(int start, int end) {
    sources.push_back({.start = start, .end = end, .unknown_name_end = end});
    return static_cast<int>(sources.size()) - 1;
  }

  // "el artículo 42 del Código y de la LGT" is an article of each.
  void share_between_owners() {
    std::vector<Group> shared;
    for (const Group& group : groups) {
      shared.push_back(group);
      if (group.owner < 0 || group.inferred || group.provisions.size() > 1 ||
          sources[group.owner].start < group.end)
        continue;
      for (int owner = group.owner;;) {
        const Match also = text.match(Role::also, sources[owner].end);
        const Match of = also ? text.match(Role::of, also.end) : Match{};
        owner = of ? instrument_at(text.skip_articles(of.end)) : kNobody;
        if (owner < 0 || sources[owner].owns || (sources[owner].weak && !sources[owner].entry)) break;
        shared.push_back(group);
        shared.back().owner = owner, sources[owner].owns = true;
      }
    }
    groups = std::move(shared);
  }

  // "that Act" is the last one named. "Under the Act, what does section 13 say?" and "el Código, en
  // su artículo 5" have one instrument in their sentence, and a word that makes it the owner.
  void link_within_sentences() {
    int latest = kNobody, in_sentence = 0, i = 0;
    bool has_document = false, after_instrument = false, amending = false;
    for (Group& group : groups) {
      for (; i < group.start; ++i) {
        const int source = instrument_at(i);
        if (text[i].opens_sentence && (source < 0 || sources[source].start == i) && !text[i - 1].is(',')) {
          in_sentence = 0, has_document = false;
        }
        if (source >= 0 && (!sources[source].weak || sources[source].owns)) {
          after_instrument = !trails[source];
        } else if (text[i].is(';') || text[i].new_line || text[i].opens_sentence) {
          after_instrument = false;
        }
        amending = amending || text.match(Role::amending, i);
        if (source < 0) has_document |= bool(text.match(Role::document, i));
        if (source >= 0 && source != latest &&
            (!sources[source].weak || sources[source].owns || scoped(source))) {
          latest = source, ++in_sentence;
        }
      }
      if (group.owner == kSame && latest >= 0) group.owner = latest;
      if (group.owner == kNobody && in_sentence && !text[group.start].opens_sentence) {
        const bool possessed = text.start_of(Role::its, group.start) < group.start;
        const bool continues_list =
            listed(sources[latest].end, group.start) && (sources[latest].owns || scoped(latest));
        if (!has_document && (continues_list || (in_sentence == 1 &&
                                                 (possessed || (scoped(latest) && !sources[latest].owns))))) {
          group.owner = latest, group.inferred = !possessed;
        }
      }
      // "The Act is amended as follows": what comes next is that Act's, or quoted, and not the writer's.
      if (group.owner == kNobody && amending && latest >= 0) group.owner = kSame;
      const bool new_clause = text[group.start].new_line || text[group.start].opens_sentence;
      if (group.owner == kNobody && after_instrument && !new_clause) group.owner = kOther;
      // "that Schedule" is one that was named before, whoever's it is.
      if (group.owner == kNobody && group.optional && text.start_of(Role::same, group.start) < group.start)
        group.owner = kOther;
      if (group.owner == kNobody && has_document) group.owner = kDoubted;
    }
    for (const Group& group : groups) {
      if (group.owner >= 0) sources[group.owner].owns = true;
    }
  }

  // The source is the setting of its sentence: "Under the Equality Act, ...".
  bool scoped(int source) const {
    const int lead = text.start_of(Role::the, sources[source].start);
    const int start =
        std::min(text.start_of(Role::scope, lead), text.start_of(Role::scope, sources[source].start));
    return start < sources[source].start && start <= lead && text.match(Role::scope, start) &&
           (text[start].opens_sentence || text[start - 1].is('^')) &&
           (sources[source].entry || !sources[source].weak);
  }

  // A plain "not" excludes only as the first word, or by contrast with a citation: "s. 13, not s. 14".
  bool excluded(int start, int first_citation) const {
    start = text.start_of(Role::the, start);
    const int of = text.start_of(Role::of, start);  // "no el de la LGT"
    for (int lead : {start, of, text.start_of(Role::the, of), text.start_of(Role::scope, start)}) {
      if (text.start_of(Role::except, lead) < lead) return true;
      const int negation = text.start_of(Role::negation, lead);
      const bool contrasts = text[negation - 1].is(',') || text[negation - 1].is('(') ||
                             text[negation - 1].is('-') || text.start_of(Role::contrast, negation) < negation;
      if (negation < lead && (negation == 0 || (contrasts && first_citation < negation))) return true;
    }
    return false;
  }

  void mark_exclusions() {
    int first = groups.empty() ? text.size() : groups.front().start;
    if (!sources.empty()) first = std::min(first, sources.front().start);
    for (Source& source : sources) source.excluded = excluded(source.start, first);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Group& group = groups[g];
      group.excluded = excluded(group.start, first) || (group.owner >= 0 && sources[group.owner].excluded) ||
                       (g && groups[g - 1].excluded && text.match(Role::also, groups[g - 1].end) &&
                        listed(groups[g - 1].end, group.start));
      // "the Act except its section 13" still cites the Act.
      if (group.excluded && group.owner >= 0 && sources[group.owner].start < group.start &&
          !sources[group.owner].excluded) {
        sources[group.owner].owns = false;
      }
    }
    for (const Group& group : groups) {
      if (group.owner >= 0 && !group.excluded) sources[group.owner].owns = true;
    }
  }

  const Text& text;
  const Coverage& coverage;
  std::vector<Source>& sources;
  std::vector<Group>& groups;
  std::vector<bool> leads, trails;  // whether a source stands before its provisions, or after
};

}  // namespace

void link(const Text& text, const Coverage& coverage, Scan& scan) { Linker(text, coverage, scan).run(); }

}  // namespace legalrag::routing
