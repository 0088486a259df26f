<?xml version="1.0" encoding="utf-8"?>
<response><data>
<metadatos><identificador>BOE-A-2002-99999</identificador><titulo>Ley 1/2002, de Boyas.</titulo><rango>Ley</rango><estatus_derogacion>N</estatus_derogacion></metadatos>
<texto>
<bloque id="a1" tipo="precepto">
<version id_norma="BOE-A-2002-99999" fecha_publicacion="20020101" fecha_vigencia="20020201">
<p class="articulo">Artículo 1. Color.</p>
<p class="parrafo">Las boyas serán rojas.</p>
</version>
<version id_norma="BOE-A-2012-99999" fecha_publicacion="20120101" fecha_vigencia="20120701">
<p class="articulo">Artículo 1. Color.</p>
<p class="parrafo">Las boyas serán verdes.</p>
<blockquote><p class="nota_pie">Redacción anterior: rojas.</p></blockquote>
</version>
</bloque>
<bloque id="a2" tipo="precepto">
<version id_norma="BOE-A-2012-99999" fecha_publicacion="20120101" fecha_vigencia="20120701">
<p class="articulo">Artículo 2. Luz.</p>
<p class="parrafo">Llevarán una luz.</p>
</version>
<version id_norma="BOE-A-2015-99999" fecha_publicacion="20150101" fecha_vigencia="20150301">
<p class="articulo">Artículo 2. Luz.</p>
<p class="parrafo"><strong>(Derogado)</strong></p>
</version>
</bloque>
</texto></data></response>
