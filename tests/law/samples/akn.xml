<?xml version="1.0" encoding="utf-8"?>
<akomaNtoso xmlns="http://docs.oasis-open.org/legaldocml/ns/akn/3.0"><act>
<meta><identification><FRBRWork><FRBRalias name="urn:nir" value="urn:nir:stato:legge:2003-04-05;999"/><FRBRdate date="2003-04-05"/><FRBRcountry value="it"/></FRBRWork>
<FRBRExpression><FRBRdate date="2024-01-02"/><FRBRlanguage language="ita"/></FRBRExpression></identification></meta>
<preface><p><docTitle>Norme sui fari. (003G0999)</docTitle></p></preface>
<body>
<article><num>Art. 1-nonies.</num><heading>(Guardiano).</heading><paragraph><content><p>Il guardiano è tenuto ad accendere ((la lampada)). ((4))
 Il guardiano tiene un registro.</p></content></paragraph>
<paragraph><content><p>-----</p><p>AGGIORNAMENTO (4)</p><p>La norma si applica dal mattino.</p></content></paragraph></article>
<article><num>Art. 2.</num><paragraph><content><p>((ARTICOLO ABROGATO DAL D.LGS. 3 MARZO 2010, N. 998))</p></content></paragraph></article>
</body></act></akomaNtoso>
