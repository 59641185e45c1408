<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
  <title>Query: marsh</title>
  <entry>
    <id>http://arxiv.org/abs/1905.00011v2</id>
    <updated>2021-01-01T00:00:00Z</updated><published>2019-05-01T00:00:00Z</published>
    <title>Tidal marsh restoration
      and carbon burial</title>
    <summary>  We measured carbon burial
in restored tidal marshes.</summary>
    <author><name>Ana van den Berg</name><arxiv:affiliation>Marine Station</arxiv:affiliation></author>
    <arxiv:doi>10.5555/coast.11</arxiv:doi>
    <category term="q-bio.PE"/>
  </entry>
</feed>
