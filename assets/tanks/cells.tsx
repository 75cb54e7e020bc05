<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="cells" class="auto_layer_cells" tilewidth="16" tileheight="16" tilecount="16" columns="8">
 <image source="cells.png" width="128" height="32"/>
 <tile id="0" type="solid">
  <properties>
   <property name="name" value="Steel wall"/>
   <property name="solid" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
