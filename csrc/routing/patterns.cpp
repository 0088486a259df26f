#include "routing/patterns.h"

#include <algorithm>
#include <stdexcept>

namespace legalrag::routing {
namespace {

std::string ascii(std::u32string_view text) { return {text.begin(), text.end()}; }

void expect(std::u32string_view& rest, char32_t mark) {
  if (rest.empty() || rest[0] != mark)
    throw std::invalid_argument("a bracket in a citation form is not closed");
  rest.remove_prefix(1);
}

std::u32string_view take_until(std::u32string_view& rest, std::u32string_view marks) {
  const auto taken = rest.substr(0, rest.find_first_of(marks));
  rest.remove_prefix(taken.size());
  return taken;
}

// "0679" and "679" are one number, and "92" in a year's place is 1992.
std::string spelled(std::string_view capture, bool year) {
  if (year && capture.size() == 2) return (capture < "40" ? "20" : "19") + std::string(capture);
  while (capture.size() > 1 && capture[0] == '0') capture.remove_prefix(1);
  return std::string(capture);
}

}  // namespace

struct Patterns::Search {
  const Text& text;
  Captures captures{}, best{};
  int end = 0;
};

void Patterns::add(const std::string& kind, std::u32string_view pattern, const std::string& key) {
  static const std::unordered_map<std::string, FormKind> kinds = {{"instrument", FormKind::instrument},
                                                                  {"decision", FormKind::decision},
                                                                  {"date", FormKind::date},
                                                                  {"weak_date", FormKind::weak_date}};
  const int entry = static_cast<int>(steps_.size()), form = static_cast<int>(forms_.size());
  forms_.push_back({kinds.at(kind), key, entry});
  compile_sequence(pattern);
  if (!pattern.empty()) throw std::invalid_argument("a bracket in a citation form was never opened");
  steps_.push_back({Op::accept});
  index_first_tokens(entry, form);
}

void Patterns::compile_sequence(std::u32string_view& rest) {
  const auto here = [&] { return static_cast<int>(steps_.size()); };
  while (!rest.empty() && rest[0] != ']' && rest[0] != '}' && rest[0] != '|') {
    const char32_t mark = rest[0];
    if (mark == '[' || mark == '{') {
      std::vector<int> exits;
      do {
        rest.remove_prefix(1);
        const int fork = here();
        steps_.push_back({Op::fork});
        compile_sequence(rest);
        exits.push_back(here());
        steps_.push_back({Op::jump});
        steps_[fork].slot = here();
        if (mark == '{' && !rest.starts_with('|')) steps_[fork] = {Op::jump, fork + 1};
      } while (rest.starts_with('|'));
      expect(rest, mark == '[' ? ']' : '}');
      for (int exit : exits) steps_[exit].slot = here();
    } else if (mark == '<') {
      compile_capture(ascii(take_until(rest, U">").substr(1)));
      expect(rest, '>');
    } else if (mark == '=') {
      const int slot = slot_of(ascii(take_until(rest, U":").substr(1)));
      expect(rest, ':');
      steps_.push_back({.op = Op::set, .slot = slot, .value = ascii(take_until(rest, U" ]}|"))});
    } else {
      for (const Token& token : tokenize(take_until(rest, U"[]{}|<="))) {
        steps_.push_back({.op = Op::token, .hash = token.hash});
      }
    }
  }
}

void Patterns::compile_capture(const std::string& capture) {
  const auto colon = capture.find(':');
  const int slot = slot_of(capture.substr(0, colon));
  const std::string accepts = capture.substr(colon + 1);  // npos + 1 is the whole name
  if (accepts == "number") return steps_.push_back({Op::range, slot, 0, 999'999'999});
  if (accepts == "year") return steps_.push_back({Op::range, slot, 1200, 2199});
  if (accepts == "day") return steps_.push_back({Op::range, slot, 1, 31});
  if (accepts == "yy") return steps_.push_back({Op::short_year, slot});
  if (accepts == "month") return steps_.push_back({Op::month, slot});
  if (accepts == "word") return steps_.push_back({Op::word, slot});
  if (accepts == "digits") return steps_.push_back({Op::range, slot, -1, 999'999'999});
  const auto dash = accepts.find('-');
  if (dash == std::string::npos)
    throw std::invalid_argument("unknown capture in a citation form: " + capture);
  steps_.push_back({Op::range, slot, std::stoi(accepts), std::stoi(accepts.substr(dash + 1))});
}

int Patterns::slot_of(const std::string& name) {
  const auto slot = std::find(slots_.begin(), slots_.end(), name) - slots_.begin();
  if (slot == kSlots) throw std::invalid_argument("citation forms use too many capture names: " + name);
  if (slot == std::ssize(slots_)) slots_.push_back(name);
  return static_cast<int>(slot);
}

void Patterns::index_first_tokens(int at, int form) {
  const Step& step = steps_[at];
  if (step.op == Op::fork || step.op == Op::set) index_first_tokens(at + 1, form);
  if (step.op == Op::fork || step.op == Op::jump) return index_first_tokens(step.slot, form);
  if (step.op == Op::set) return;
  if (step.op != Op::token && step.op != Op::range) {
    throw std::invalid_argument("a citation form must start with a given word or with a number");
  }
  std::vector<int>& forms = by_first_token_[step.hash];
  if (forms.empty() || forms.back() != form) forms.push_back(form);
}

void Patterns::run(Search& search, int at, int i) const {
  for (;; ++at) {
    const Step& step = steps_[at];
    const Token& token = search.text[i];
    std::string_view captured = token.text;
    int next = i + 1;
    switch (step.op) {
      case Op::token:
        if (token.hash != step.hash) return;
        ++i;
        continue;
      case Op::fork: run(search, at + 1, i); [[fallthrough]];
      case Op::jump: at = step.slot - 1; continue;
      case Op::accept:
        if (i > search.end) search.end = i, search.best = search.captures;
        return;
      case Op::range:
        if (!token.number() || token.value < step.low || token.value > step.high) return;
        break;
      case Op::short_year:
        if (!token.number() || token.text.size() != 2) return;
        break;
      case Op::word:
        if (!token.word()) return;
        break;
      case Op::month: {
        const Match month = search.text.match(Role::month, i);
        if (!month) return;
        captured = *month.value;
        break;
      }
      case Op::set: captured = step.value, next = i;
    }
    std::swap(search.captures[step.slot], captured);
    run(search, at + 1, next);
    search.captures[step.slot] = captured;
    return;
  }
}

FormMatch Patterns::filled(const Form& form, const Search& search) const {
  FormMatch found{search.end, form.kind, form.key, {}};
  int* const date[] = {&found.date.year, &found.date.month, &found.date.day};
  for (int slot = 0; slot < std::ssize(slots_); ++slot) {
    if (search.best[slot].empty()) continue;
    const std::string value = spelled(search.best[slot], slot == 0);
    if (slot < 3) *date[slot] = std::atoi(value.c_str());
    const std::string field = '{' + slots_[slot] + '}';
    if (const auto at = found.key.find(field); at != std::string::npos)
      found.key.replace(at, field.size(), value);
  }
  return found;
}

FormMatch Patterns::match(const Text& text, int i) const {
  const auto candidates = by_first_token_.find(text[i].number() ? 0 : text[i].hash);
  if (candidates == by_first_token_.end()) return {};
  FormMatch longest;
  for (int form : candidates->second) {
    Search search{text};
    run(search, forms_[form].entry, i);
    if (search.end > longest.end) {
      longest = filled(forms_[form], search);
    } else if (const std::string& key = forms_[form].key; search.end == longest.end && !longest.key.empty()) {
      const bool new_place = longest.key.find(key.substr(0, key.find(' ') + 1)) == std::string::npos;
      if (new_place) longest.key += '|' + filled(forms_[form], search).key;
    }
  }
  return longest;
}

}  // namespace legalrag::routing
