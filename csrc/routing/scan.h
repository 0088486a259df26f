// What the lexer finds in a text. Positions count tokens until Lexer::scan turns them into characters.
#pragma once

#include <string>
#include <vector>

#include "routing/gazetteer.h"
#include "routing/patterns.h"

namespace legalrag::routing {

// A mention of an instrument or of a court decision.
struct Source {
  int start = 0, end = 0;
  Entry entry = 0;       // its name in the gazetteer
  std::string key = {};  // its official number
  Date date = {};        // of enactment, as far as it was given
  std::string place = {};
  int unknown_name_end = 0;  // it has a name, from `start` to here, that the gazetteer lacks
  int tail_end = 0;          // the words from `end` to here may be more of its name
  bool decision = false;
  bool weak = false;  // counts only as the owner of a provision
  bool owns = false, excluded = false;
};

struct Provision {
  int start = 0, end = 0;
  std::string series = {};  // "schedule", "disposición final"; empty for an article
  std::string number = {};
  std::vector<std::string> path = {};
  std::string through = {};  // the last number of a range
  bool dotted = false;       // the path's first step may be part of the number, as in "648-ter.1"
};

// The owners of a group that are no index into the sources.
enum Owner : int {
  kNobody = -1,
  kSame = -2,      // "that Act", with none before it in this text
  kSelf = -3,      // "this Act"
  kDocument = -4,  // "my contract"
  kOther = -5,     // something else that is no known instrument
  kDoubted = -6,   // none is stated, but its sentence speaks of a contract or of something else
};

// Provisions listed under one keyword: "arts. 66 bis, 67 y 68 a 70".
struct Group {
  int start = 0, end = 0;
  std::vector<Provision> provisions = {};
  int owner = kNobody;
  std::string noun = {};  // all that names its owner: the "Act" of "that Act"
  bool inferred = false;  // its owner is only that of a neighbour in a list or a sentence
  bool optional = false;  // counts only with an instrument: "the Schedule", "y el 43"
  bool excluded = false;
};

struct DateMention {
  int start = 0, end = 0;
  Date date = {};     // all zero for an earlier time that is not given: "the former section 5"
  bool weak = false;  // "in 2015", which may be a date of the facts
};

struct Scan {
  std::vector<Source> sources;
  std::vector<Group> groups;
  std::vector<DateMention> dates;
  Languages languages = 0;
  bool follows_up = false;  // it opens like "and what about"
  bool agrees = false;      // it opens with a yes
  bool negates = false;     // it holds a "not"
  bool quotes = false;       // it edits or quotes some other text
  std::string elsewhere;     // a place that it names outside citations; "other" for a change of subject
  int choice = 0;           // all that it says is a number: "2", "the second"
  int content_words = 0;    // outside citations and not common
};

// For each token, the source that covers it, kDate, or kFree.
using Coverage = std::vector<int>;
constexpr int kFree = -1, kDate = -2;

Coverage find_sources(const Text& text, const Patterns& patterns, const Gazetteer& gazetteer, Scan& scan);
void find_provisions(const Text& text, const Coverage& coverage, bool in_conversation, Scan& scan);
void link(const Text& text, const Coverage& coverage, Scan& scan);

inline int covering(const Coverage& coverage, int i) {
  return i >= 0 && i < std::ssize(coverage) ? coverage[i] : kFree;
}

}  // namespace legalrag::routing
