<?xml version="1.0" encoding="UTF-8"?>
<xml><records>
<record><rec-number>11</rec-number><titles><title><style>Coral bleaching in warm seas</style></title></titles>
<dates><year>2020</year></dates><keywords><keyword>coral</keyword></keywords>
<abstract><style>Marine heat waves bleach coral reefs. Reef fish decline after each bleaching event.</style></abstract></record>
<record><rec-number>12</rec-number><titles><title><style>Solar panels on flat roofs</style></title></titles>
<dates><year>2020</year></dates><keywords><keyword>solar</keyword></keywords>
<abstract><style>Solar panels lose power as dust builds up. Monthly cleaning restores the energy yield.</style></abstract></record>
<record><rec-number>13</rec-number><titles><title><style>Sleep and memory in students</style></title></titles>
<dates><year>2020</year></dates><keywords><keyword>sleep</keyword></keywords>
<abstract><style>Short sleep weakens memory consolidation. An afternoon nap improves word recall.</style></abstract></record>
</records></xml>
