#include "scanner/lexicon.h"

#include <unordered_map>
#include <utility>

namespace legalrag::scanner {
namespace {

// Each list runs English, Spanish, Italian, French. Single letters, words with inner stops and
// words with no vowel are known as abbreviations by their shape, and need no entry.
constexpr std::pair<Role, std::string_view> kLists[] = {
    {kAbbreviation,
     "art arts al app approx assn ass'n cal ch cir cl co comp compl corp crim dep't dept def dist doc "
     "ed eds fed fig gov govt inc int'l intl jan feb apr aug sep sept oct nov dec mot nat'l para "
     "paras proc pub reg regs rep rev sched sec secs sect ser stat subch subd subpara subs subsec "
     "sup supp univ vet vol vols conf cong opp rel sen sess "
     "adic admon ap apdo apdos aprox apt aptdo avda cap cia cod disp dcha ej esp exp ext fol lib "
     "num nums nro pag pags parr ptas rec ref rcud tit trad ud uds "
     "all artt att cass civ cit co consid conv cost cpv decr dir disp dlgs giur lav lett lit mod op "
     "ord ord.to par pen pagg prel segr sez succ trib uff gazz nav "
     "alin ann bull chap coll com comm const crim ed env janv fevr obs ord prec preced req soc trav"},
    {kLeading,
     "cf e.g i.e viz v vs mr mrs ms messrs dr prof hon rt "
     "sr sra sres sras srta dna dra excmo excma ilmo ilma sto sta vid cfr p.ej "
     "avv dott dott.ssa ing sig sigg sig.ra geom rag c.d cd es "
     "mme mlle mm"},
    {kTrailing, "etc ecc c.c c.p c.p.c c.p.p ss sgs sigs seg segg seq ibid id a.m p.m"},
    {kBeforeNumber, "no nos ex mar jun jul min max sent tab tel ver rul ley dic ago"},
    {kStarter,
     "a accordingly additionally after also although an and any as at because before both but by "
     "consequently each finally first for from further furthermore he hence here his how however i if "
     "in instead it its moreover neither nevertheless no nor note on once only otherwise second see "
     "she since so such that the their then there therefore these they this those though thus to "
     "under unless we what when where whether which while who with yes yet you your "
     "ademas ahora al ambos ante aqui asi asimismo aunque cada como con conforme cuando de del desde "
     "dicha dicho durante el ello en entre es esa ese eso esta estas este esto estos existe finalmente "
     "hay igualmente la las lo los mediante ningun ninguna para pero por pues que quien se segun si "
     "sin solo son su sus tal tambien tampoco toda todo todos tras un una "
     "ad ai alla all allo anche che chi chiunque ci cio cosi da dal dalla di dopo e egli essa esse "
     "essi esso gli ha il infatti infine inoltre invece l le ma ne negli nei nel nell nella nelle non "
     "ogni orbene per percio pertanto qualora quando quanto quest questa queste questi questo quindi "
     "secondo sono sul sulla tale tali tra tutti tuttavia uno "
     "ainsi apres au aucun aucune aux avec c ce cela celle celui cependant ces cet cette chaque d dans "
     "des elle elles enfin ils les leur lorsqu lorsque mais meme neanmoins nous nul or par pour quand "
     "s sa sauf selon ses sont sous sur tout toute toutefois tous une vous"},
    {kJoiner,
     "a an and as at by for from in of on or that the to under with "
     "al con de del e el en la las los o para por que se su sus un una y "
     "ai alla alle che da dal dalla degli dei della delle dello di ed gli i il le nel nella per "
     "au aux des du et le les ou par pour qui sur une"},
    {kDivision,
     "art article section chapter part schedule step articulo capitulo seccion titulo libro paso "
     "articolo capo sezione titolo chapitre titre livre etape"},
    {kOrdinal,
     "bis ter quater quinquies sexies septies octies er primero segundo tercero cuarto quinto sexto "
     "septimo octavo noveno decimo undecimo duodecimo primera segunda tercera cuarta quinta unico"},
};

auto build_roles() {
  std::unordered_map<std::string_view, unsigned> roles;
  for (const auto& [role, words] : kLists) {
    for (std::size_t begin = 0; begin < words.size();) {
      const std::string_view word = words.substr(begin, words.find(' ', begin) - begin);
      roles[word] |= role;
      begin += word.size() + 1;
    }
  }
  return roles;
}

}  // namespace

unsigned roles_of(std::string_view word) {
  static const auto roles = build_roles();
  const auto found = roles.find(word);
  return found == roles.end() ? 0 : found->second;
}

}  // namespace legalrag::scanner
