// Citation forms as patterns over tokens:
//
//     ley [n] <number> / <year>      words and marks; [optional]; {one | other}
//     <day:1-31> <month:month>       a capture and what it accepts: a range, number, year, yy, month or word
//     =kind:ley                      sets a capture without reading anything
//
// Patterns have no loops, so matching at one token takes bounded time.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "routing/text.h"

namespace legalrag::routing {

enum class FormKind : std::uint8_t { instrument, decision, date, weak_date };

struct Date {
  int year = 0, month = 0, day = 0;
};

struct FormMatch {
  int end = 0;
  FormKind kind = FormKind::instrument;
  std::string key;  // the form's template, with each {capture} filled in
  Date date;

  explicit operator bool() const { return end != 0; }
};

class Patterns {
 public:
  // Throws std::invalid_argument for a malformed pattern.
  void add(const std::string& kind, std::u32string_view pattern, const std::string& key);
  // The longest match at token `i`; of equals, the first added. "L. 5/2015" is a law in two
  // countries: then the key holds one for each, joined by '|'.
  FormMatch match(const Text& text, int i) const;

 private:
  enum class Op : std::uint8_t { token, range, short_year, month, word, set, fork, jump, accept };
  struct Step {
    Op op;
    int slot = 0;  // or the target of a fork or jump
    int low = 0, high = 0;
    Hash hash = 0;
    std::string value = {};
  };
  struct Form {
    FormKind kind;
    std::string key;
    int entry;
  };
  static constexpr int kSlots = 12;
  using Captures = std::array<std::string_view, kSlots>;
  struct Search;

  void compile_sequence(std::u32string_view& rest);
  void compile_capture(const std::string& capture);
  void index_first_tokens(int step, int form);
  int slot_of(const std::string& name);
  void run(Search& search, int step, int i) const;
  FormMatch filled(const Form& form, const Search& search) const;

  std::vector<Step> steps_;
  std::vector<Form> forms_;
  std::vector<std::string> slots_ = {"year", "month", "day"};
  std::unordered_map<Hash, std::vector<int>> by_first_token_;  // hash zero: any number
};

}  // namespace legalrag::routing
