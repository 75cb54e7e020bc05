<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cells" class="auto_layer_cells" tilewidth="16" tileheight="16" tilecount="16" columns="8">
 <image source="cells.png" width="128" height="32"/>
 <tile id="0" type="solid">
  <properties>
   <property name="name" value="Solid"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="1" type="water">
  <properties>
   <property name="name" value="Water"/>
   <property name="solid" type="bool" value="false"/>
   <property name="zone" value="water"/>
  </properties>
 </tile>
 <tile id="2" type="ladder">
  <properties>
   <property name="name" value="Ladder"/>
   <property name="solid" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="3" type="solid">
  <properties>
   <property name="name" value="Slope up"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="16">
    <polygon points="0,0 16,-16 16,0"/>
   </object>
  </objectgroup>
 </tile>
 <tile id="4" type="solid">
  <properties>
   <property name="name" value="Slope down"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="16">
    <polygon points="0,0 0,-16 16,0"/>
   </object>
  </objectgroup>
 </tile>
</tileset>
