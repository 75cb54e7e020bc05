<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="collection" tilewidth="16" tileheight="32" tilecount="3" columns="0">
 <tileoffset x="2" y="-3"/>
 <tile id="0">
  <image source="tall.png" width="16" height="32"/>
  <objectgroup>
   <object id="1" x="2" y="20" width="8" height="12"/>
  </objectgroup>
 </tile>
 <tile id="1"><image source="odd.png" width="15" height="21"/></tile>
 <tile id="3" x="2" y="4" width="12" height="20"><image source="tall.png" width="16" height="32"/></tile>
</tileset>
