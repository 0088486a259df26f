#include "routing/tokens.h"

namespace legalrag::routing {
namespace {

// The plain letters of U+00C0 to U+017F.
constexpr std::string_view kLatin =
    "AAAAAAACEEEEIIIIDNOOOOO*OUUUUYTsaaaaaaaceeeeiiiidnooooo*ouuuuyty"
    "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIiIiJjKkkLlLlLlL"
    "lLlNnNnNnnNnOoOoOoOoRrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs";
static_assert(kLatin.size() == 0x180 - 0xC0);

// U+FB00 to U+FB06, which come with text that was copied from a PDF.
constexpr std::string_view kLigatures[] = {"ff", "fi", "fl", "ffi", "ffl", "st", "st"};

constexpr char kIgnored = 0, kOrdinal = 1, kForeign = 2;

// One ASCII character that stands for `c`.
char plain(char32_t c) {
  if (c >= 0xFF01 && c <= 0xFF5E) c -= 0xFEE0;  // full-width forms
  switch (c) {
    case '\n':
    case 0x2028:
    case 0x2029: return '\n';
    case '[': return '(';
    case ']': return ')';
    case '*':
    case 0xAD:
    case 0x2060:
    case 0xFEFF: return kIgnored;
    case '"':
    case '_':
    case 0xAB:
    case 0xBB:
    case 0x201C:
    case 0x201D:
    case 0x201E: return ' ';
    case 0x85:
    case 0xA0:
    case 0x202F:
    case 0x205F:
    case 0x3000:
    case 0xA1: return ' ';
    case '`':
    case 0xB4:
    case 0x2018:
    case 0x2019:
    case 0x2BC: return '\'';
    case 0xAA:
    case 0xB0:
    case 0xBA: return kOrdinal;
    case 0xA7: return '$';  // §
    case '$': return '%';
    case 0xBF: return '^';  // ¿
    case '^': return '%';
    case 0x2116: return 'n';  // №
    case 0x2212: return '-';
    default: break;
  }
  if (c < 0x20) return ' ';
  if (c < 0x80) return static_cast<char>(c);
  if (c >= 0xC0 && c < 0x180) return kLatin[c - 0xC0];
  if ((c >= 0x300 && c < 0x370) || (c >= 0x200B && c <= 0x200F)) return kIgnored;
  if (c >= 0x2000 && c <= 0x200A) return ' ';
  if (c >= 0x2010 && c <= 0x2015) return '-';
  return c < 0xC0 || (c >= 0x2000 && c < 0x2C00) || c >= 0x1F000 ? '%' : kForeign;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z') || c == kForeign; }

void append_letter(Token& token, char letter, char32_t original) {
  if (const char32_t ligature = original - 0xFB00; ligature < std::size(kLigatures)) {
    token.text += kLigatures[ligature];
    return;
  }
  if (letter == kForeign) {  // other scripts only have to stay distinct
    for (int shift : {14, 7, 0}) token.text += static_cast<char>(0x80 | (original >> shift));
    return;
  }
  if (token.text.empty()) token.capitalised = is_capital(letter);
  token.capitals += is_capital(letter);
  token.text += static_cast<char>(letter | 0x20);
}

bool opens_sentence(const Token& before, const Token& token) {
  if (before.is('?') || before.is('!') || token.is('^')) return true;
  if (!token.dot || !token.space) return false;
  const bool ends_no_abbreviation = !before.word() || before.text.size() > 5;
  return token.capitalised || (token.word() && ends_no_abbreviation);
}

}  // namespace

Hash hash_of(std::string_view text) {
  Hash hash = 0xCBF29CE484222325u;
  for (unsigned char c : text) hash = (hash ^ c) * 0x100000001B3u;
  return hash;
}

std::vector<Token> tokenize(std::u32string_view text) {
  const int size = static_cast<int>(text.size());
  const auto at = [&](int i) { return i < size ? plain(text[i]) : ' '; };
  std::vector<Token> tokens;
  tokens.reserve(size / 4 + 4);
  Token token;
  bool in_amendment = false;  // Normattiva marks ((amended text))
  for (int i = 0; i < size;) {
    const char c = at(i);
    token.start = i;
    if (is_letter(c)) {
      token.kind = Token::kWord;
      for (char next; is_letter(next = at(i)) || next == kIgnored; ++i) {
        if (next != kIgnored) append_letter(token, next, text[i]);
        if (text[i] != '*') token.end = i + 1;
      }
    } else if (is_digit(c)) {
      token.kind = Token::kNumber;
      // "1.902" is one number, but not in "42.1.902".
      if (!token.dotted() || tokens.empty() || !tokens.back().number()) {
        const bool thousands = c != '0' && at(i + 1) == '.' && is_digit(at(i + 2)) && is_digit(at(i + 3)) &&
                               is_digit(at(i + 4)) && !is_digit(at(i + 5));
        if (thousands) token.text += c, i += 2;
      }
      while (is_digit(at(i))) token.text += at(i++);
      if (token.text.size() <= 9) token.value = std::stoi(token.text);
      token.end = i;
    } else if (c == at(i + 1) && c == (in_amendment ? ')' : '(') && !(in_amendment && at(i + 2) == ')')) {
      in_amendment = !in_amendment, token.space = true, i += 2;
      continue;
    } else {
      ++i;
      const bool joins_words = c == '-' && !tokens.empty() && tokens.back().word() && !token.space &&
                               (token.dot || tokens.back().text.size() > 1) && is_letter(at(i));
      if (c == '.') {
        token.dot = true, token.space = false;
      } else if (c == '\'') {
        token.apostrophe = true;
      } else if (c == ' ' || c == '\n' || joins_words) {
        token.space = true, token.new_line |= c == '\n';
      } else if (c == kOrdinal) {
        if (!tokens.empty()) tokens.back().ordinal = true, tokens.back().end = i;
        token.dot = false, token.space = is_letter(at(i));
      } else if (c != kIgnored) {
        token.kind = Token::kMark, token.text = c, token.end = i;
      }
      if (token.kind == Token::kEnd) continue;
    }
    token.hash = hash_of(token.text);
    token.opens_sentence = tokens.empty() || opens_sentence(tokens.back(), token);
    tokens.push_back(std::move(token));
    token = Token();
  }
  return tokens;
}

}  // namespace legalrag::routing
