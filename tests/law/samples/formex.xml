<?xml version="1.0" encoding="utf-8"?>
<ACT><BIB.INSTANCE><LG.DOC>FR</LG.DOC></BIB.INSTANCE>
<TITLE><TI><P>Règlement (CE) no 9999/2003</P><P>du 4 mars 2003</P><P>relatif aux phares</P></TI></TITLE>
<PREAMBLE><GR.CONSID><CONSID><NP><NO.P>(1)</NO.P><TXT>Les phares brillent.</TXT></NP></CONSID></GR.CONSID></PREAMBLE>
<ENACTING.TERMS><ARTICLE><TI.ART>Article premier</TI.ART><STI.ART>Objet</STI.ART>
<PARAG><NO.PARAG>1.</NO.PARAG><ALINEA><P>Le gardien allume<NOTE><P>Une note.</P></NOTE>:</P><LIST><ITEM><NP><NO.P>a)</NO.P><TXT>la <QUOT.START CODE="00AB"/>lampe<QUOT.END CODE="00BB"/> à huile.</TXT></NP></ITEM></LIST></ALINEA></PARAG>
</ARTICLE></ENACTING.TERMS></ACT>
