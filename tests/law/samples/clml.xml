<?xml version="1.0" encoding="utf-8"?>
<Legislation xmlns="http://www.legislation.gov.uk/namespaces/legislation" xmlns:ukm="http://www.legislation.gov.uk/namespaces/metadata" xmlns:dc="http://purl.org/dc/elements/1.1/" IdURI="http://www.legislation.gov.uk/id/ukpga/2001/99" RestrictStartDate="2020-01-01">
<ukm:Metadata><dc:identifier>http://www.legislation.gov.uk/ukpga/2001/99</dc:identifier><dc:title>Lighthouse Act 2001</dc:title><dc:modified>2020-02-02</dc:modified>
<ukm:PrimaryMetadata><ukm:EnactmentDate Date="2001-05-11"/></ukm:PrimaryMetadata></ukm:Metadata>
<Primary><Body>
<P1group RestrictStartDate="2015-06-01"><Title>Duties</Title><P1><Pnumber>1</Pnumber><P1para>
<P2><Pnumber>1ZA</Pnumber><P2para><Text>A keeper of a café must—</Text><P3><Pnumber>a</Pnumber><P3para><Text>light the <Addition>great</Addition> lamp,</Text></P3para></P3><Text>unless it is day.</Text></P2para></P2>
<P2><Pnumber>2</Pnumber><P2para><Text>In the Buoys Act insert—</Text><BlockAmendment><P1><Pnumber>9</Pnumber><P1para><P2><Pnumber>5</Pnumber><P2para><Text>Buoys are green.</Text></P2para></P2></P1para></P1></BlockAmendment></P2para></P2>
</P1para></P1></P1group>
<P1group Status="Prospective"><Title>Cats</Title><P1><Pnumber>2</Pnumber><P1para><Text>A keeper may keep a cat.</Text></P1para></P1></P1group>
<P1group Status="Repealed" RestrictStartDate="2012-01-15"><Title>Oil</Title><P1><Pnumber>3</Pnumber><P1para><Text>. . . . .</Text></P1para></P1></P1group>
</Body><Schedules><Schedule><Number>SCHEDULE 2</Number><ScheduleBody><P1><Pnumber>3</Pnumber><P1para><Text>Lamps are brass.</Text></P1para></P1></ScheduleBody></Schedule></Schedules></Primary>
</Legislation>
