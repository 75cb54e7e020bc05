<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="thin-cliffs" tilewidth="16" tileheight="16" tilecount="32" columns="8">
 <image source="thin-cliffs.png" width="128" height="64"/>
</tileset>
