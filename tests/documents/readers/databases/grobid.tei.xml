<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader xml:lang="en"><fileDesc>
<titleStmt><title level="a" type="main">Tidal marsh restoration and carbon burial</title></titleStmt>
<sourceDesc><biblStruct><analytic>
<author><persName><forename type="first">Ana</forename><forename type="middle">M</forename><surname>Ruiz</surname></persName>
<affiliation><orgName>Marine Station</orgName></affiliation></author>
</analytic><monogr><title level="j">Coastal Letters</title><imprint><date type="published" when="2019-05-03"/></imprint></monogr>
<idno type="DOI">10.5555/coast.11</idno></biblStruct></sourceDesc></fileDesc>
<profileDesc><textClass><keywords><term>tidal marsh</term><term>carbon burial</term></keywords></textClass>
<abstract><div><p>We measured carbon burial in restored tidal marshes.</p></div></abstract></profileDesc>
</teiHeader>
<text><body>
<div><head n="1">Introduction</head><p>Marshes trap mud<ref type="bibr" target="#b0">[1]</ref>.</p></div>
<div><head n="1.1">Sites</head><p>There were twelve.</p><formula>x = y</formula></div>
<figure><head>Figure 1</head><figDesc>A map.</figDesc></figure>
</body>
<back><div type="references"><listBibl><biblStruct><analytic><title>Another paper</title></analytic></biblStruct></listBibl></div></back>
</text></TEI>
