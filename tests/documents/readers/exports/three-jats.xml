<pmc-articleset>
<article><front><article-meta><article-id pub-id-type="doi">10.5555/example.1</article-id>
<title-group><article-title>Coral bleaching in warm seas</article-title></title-group><pub-date><year>2020</year></pub-date>
<abstract><title>Abstract</title><p>Marine heat waves bleach coral reefs. Reef fish decline after each bleaching event.</p></abstract>
<kwd-group><kwd>coral</kwd></kwd-group></article-meta></front>
<body><p>We went on<xref>Lee 2019</xref>.</p></body></article>
<article><front><article-meta><article-id pub-id-type="doi">10.5555/example.2</article-id>
<title-group><article-title>Solar panels on flat roofs</article-title></title-group><pub-date><year>2020</year></pub-date>
<abstract><title>Abstract</title><p>Solar panels lose power as dust builds up. Monthly cleaning restores the energy yield.</p></abstract>
<kwd-group><kwd>solar</kwd></kwd-group></article-meta></front>
<body><p>We went on<xref>Lee 2019</xref>.</p></body></article>
<article><front><article-meta><article-id pub-id-type="doi">10.5555/example.3</article-id>
<title-group><article-title>Sleep and memory in students</article-title></title-group><pub-date><year>2020</year></pub-date>
<abstract><title>Abstract</title><p>Short sleep weakens memory consolidation. An afternoon nap improves word recall.</p></abstract>
<kwd-group><kwd>sleep</kwd></kwd-group></article-meta></front>
<body><p>We went on<xref>Lee 2019</xref>.</p></body></article>
</pmc-articleset>
