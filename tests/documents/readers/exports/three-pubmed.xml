<?xml version="1.0"?>
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>90000001</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>Coral bleaching in warm seas</ArticleTitle>
<Abstract><AbstractText Label="RESULTS">Marine heat waves bleach coral reefs. Reef fish decline <i>after</i> each bleaching event.</AbstractText></Abstract>
</Article><KeywordList><Keyword>coral</Keyword></KeywordList></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>90000002</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>Solar panels on flat roofs</ArticleTitle>
<Abstract><AbstractText Label="RESULTS">Solar panels lose power as dust builds up. Monthly cleaning restores the energy yield.</AbstractText></Abstract>
</Article><KeywordList><Keyword>solar</Keyword></KeywordList></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>90000003</PMID><Article>
<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>Sleep and memory in students</ArticleTitle>
<Abstract><AbstractText Label="RESULTS">Short sleep weakens memory consolidation. An afternoon nap improves word recall.</AbstractText></Abstract>
</Article><KeywordList><Keyword>sleep</Keyword></KeywordList></MedlineCitation></PubmedArticle>
</PubmedArticleSet>
