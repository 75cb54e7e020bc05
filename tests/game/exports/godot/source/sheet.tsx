<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="sheet" tilewidth="16" tileheight="16" spacing="2" margin="1" tilecount="8" columns="4">
 <image source="sheet.png" width="72" height="36"/>
 <tile id="1" type="solid">
  <properties>
   <property name="friction" type="float" value="2"/>
   <property name="sound name" value="say &quot;hi&quot; \"/>
  </properties>
 </tile>
 <tile id="2" type="one_way"/>
 <tile id="3">
  <objectgroup>
   <object id="1" x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object>
  </objectgroup>
 </tile>
 <tile id="4">
  <animation>
   <frame tileid="6" duration="5000"/>
   <frame tileid="0" duration="250"/>
   <frame tileid="5" duration="100"/>
  </animation>
 </tile>
 <tile id="7">
  <objectgroup>
   <object id="1" x="0" y="0"><polygon points="0,0 16,16 16,0 0,16"/></object>
  </objectgroup>
 </tile>
</tileset>
