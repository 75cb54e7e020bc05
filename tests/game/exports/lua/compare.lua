-- Usage: compare.lua EXPECTED ACTUAL [FIELD...]. Prints a line for each difference between the tables of two exports,
-- apart from each FIELD that only ACTUAL has. The files get no global variables, so they cannot call anything.
local newer_fields = {}
for index = 3, #arg do
  newer_fields[arg[index]] = true
end

-- Tiled 1.8 reads the tiles of old JSON files in the order of their ids as strings, and then lists every tile.
local function index_tiles(map)
  for _, tileset in ipairs(map.tilesets) do
    local tiles = {}
    for _, tile in ipairs(tileset.tiles) do
      if next(tile, (next(tile))) then
        tiles[tile.id] = tile
      end
    end
    tileset.tiles = tiles
  end
  return map
end

local function load_map(path)
  local map = assert(loadfile(path, "t", {}))()
  return #arg > 2 and index_tiles(map) or map
end

local function compare(expected, actual, path)
  if type(expected) ~= "table" or type(actual) ~= "table" then
    if expected ~= actual then
      print(("%s: %.60s, expected %.60s"):format(path, tostring(actual), tostring(expected)))
    end
    return
  end
  for key, value in pairs(expected) do
    if value ~= actual[key] then
      compare(value, actual[key], path .. "." .. key)
    end
  end
  for key, value in pairs(actual) do
    if expected[key] == nil and (path:find("%.properties") or not newer_fields[key]) then
      compare(nil, value, path .. "." .. key)
    end
  end
end

compare(load_map(arg[1]), load_map(arg[2]), "map")
