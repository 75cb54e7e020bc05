// Usage: node compare.js LOADER EXPECTATION...
// Loads the map of each expectation file with LOADER, and prints a line of JSON: null, or the first difference.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { JSDOM } from 'jsdom';

const { window } = new JSDOM('', { pretendToBeVisual: true });
// Both engines probe the canvas when they are imported. Nothing is drawn.
window.HTMLCanvasElement.prototype.getContext = () => new Proxy({}, { get: () => () => ({ data: [] }) });
for (const name of ['window', 'document', 'navigator', 'Image', 'Element', 'HTMLCanvasElement', 'DOMParser']) {
  Object.defineProperty(globalThis, name, { value: window[name], configurable: true });
}
globalThis.self = window;
console.warn = console.error = () => {};

const MAX_EXCALIBUR_CELLS = 500_000;

const readJson = (path) => JSON.parse(readFileSync(path));

function listTileLayers(layers) {
  return layers.flatMap((layer) => (layer.type === 'tilelayer' ? [layer] : listTileLayers(layer.layers ?? [])));
}

// Each loader returns the object count and, for each tile layer, its cells as [x, y, image, left, top, width, height].
async function loadWithPhaser(path) {
  const { Tilemaps } = await import('phaser');
  const json = readJson(path);
  const map = new Tilemaps.Tilemap(null, Tilemaps.Parsers.Parse(path, Tilemaps.Formats.TILED_JSON, json, 0, 0, true));
  const sheetImages = new Map(json.tilesets.filter((set) => set.image).map((set) => [set.firstgid, set.image]));
  const layers = listTileLayers(json.layers).map(({ startx = 0, starty = 0 }, layerIndex) =>
    map.layers[layerIndex].data.flat().filter((tile) => tile?.index > 0).map((tile) => {
      const tileset = map.tilesets[map.tiles[tile.index][2]];
      const { x, y } = tileset.getTileTextureCoordinates(tile.index);
      const image = sheetImages.get(tileset.firstgid) ?? tileset.name;
      return [tile.x + startx, tile.y + starty, image, x, y, tileset.tileWidth, tileset.tileHeight];
    }));
  return { layers, objectCount: map.objects.flatMap((layer) => layer.objects).length };
}

// Excalibur allocates over a kilobyte for each cell of each layer, so a large JSON map is loaded one layer at a time.
async function loadWithExcalibur(path) {
  if (path.endsWith('.tmx')) return loadExcaliburResource(path, readFileSync(path, 'utf8'));
  const json = readJson(path);
  if (json.width * json.height * json.layers.length < MAX_EXCALIBUR_CELLS) return loadExcaliburResource(path, json);
  const result = { layers: [], objectCount: 0 };
  for (const layer of json.layers) {
    const part = await loadExcaliburResource(path, { ...json, layers: [layer] });
    result.layers.push(...part.layers);
    result.objectCount += part.objectCount;
  }
  return result;
}

async function loadExcaliburResource(path, content) {
  const { TiledResource } = await import('@excaliburjs/plugin-tiled');
  const resource = new TiledResource(path, { headless: true, useExcaliburWiring: false, fileLoader: async () => content });
  await resource.load();
  const describeTile = (gid) => {
    const tileset = resource.getTilesetForTileGid(gid);
    const { image, sourceView } = tileset.getSpriteForGid(gid);
    // The images of a collection are not loaded, so their sizes come from the map.
    const tile = tileset.tiledTileset.image ? null : tileset.getTileByGid(gid).tiledTile;
    return [image.path, sourceView.x, sourceView.y, tile?.imagewidth ?? sourceView.width, tile?.imageheight ?? sourceView.height];
  };
  const layers = [...resource.getTileLayers(), ...resource.getIsoTileLayers()].map((layer) => {
    const { startx = 0, starty = 0 } = layer.tiledTileLayer;
    return [...layer._gidToTileInfo].flatMap(([gid, tiles]) => {
      const description = describeTile(gid);
      return tiles.map(({ exTile }) => [exTile.x + startx, exTile.y + starty, ...description]);
    });
  });
  return { layers, objectCount: resource.getObjectLayers().flatMap((layer) => layer.objects).length };
}

function findDifference(actual, { path, layers, tiles, objectCount }) {
  if (actual.layers.length !== layers.length) return `${actual.layers.length} tile layers, expected ${layers.length}`;
  if (actual.objectCount !== objectCount) return `${actual.objectCount} objects, expected ${objectCount}`;
  for (const [layerIndex, cells] of layers.entries()) {
    const actualCells = actual.layers[layerIndex];
    if (actualCells.length !== cells.length) return `layer ${layerIndex}: ${actualCells.length} tiles, expected ${cells.length}`;
    const expectedGids = new Map(cells.map(([x, y, gid]) => [`${x},${y}`, gid]));
    for (const [x, y, image, ...rectangle] of actualCells) {
      const expected = tiles[expectedGids.get(`${x},${y}`)];
      const isSameImage = expected?.image === null || resolve(dirname(path), image) === expected?.image;
      if (!isSameImage || `${rectangle}` !== `${expected.rectangle}`) {
        return `layer ${layerIndex}, cell ${x},${y}: ${image} at ${rectangle}, expected ${JSON.stringify(expected)}`;
      }
    }
  }
  return null;
}

const [loaderName, ...expectationFiles] = process.argv.slice(2);
const loadMap = { phaser: loadWithPhaser, excalibur: loadWithExcalibur }[loaderName];
for (const expectation of expectationFiles.values().map(readJson)) {
  const difference = await loadMap(expectation.path).then(
    (actual) => findDifference(actual, expectation),
    (error) => String(error.stack ?? error).slice(0, 400),
  );
  console.log(JSON.stringify(difference));
}
window.close();
