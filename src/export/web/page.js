// Connects the browser to the player module: events go in as requests (src/web/protocol.rs), and frames come out.
// Text from the game reaches the document only through `textContent`.

const getElement = (id) => document.getElementById(id);
const canvas = getElement("canvas");
const surface = getElement("surface");
const context = canvas.getContext("2d", { alpha: false });
// Pages of different games share one storage on file:// and on hosting sites.
const storagePrefix = `playtile:${location.pathname}:${document.title}:`;

let player;
let previousTime;

// The module

async function decodeElement(id) {
  const text = atob(getElement(id).textContent);
  getElement(id).remove();
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Addresses are unsigned. The view is invalid once the memory has grown.
const viewMemory = (address, length) => new Uint8ClampedArray(player.memory.buffer, address >>> 0, length);

// Passes `bytes` to an exported function, and returns the text of its result.
function callPlayer(exportedFunction, bytes) {
  viewMemory(player.playtile_resize_buffer(bytes.length), bytes.length).set(bytes);
  const length = exportedFunction();
  return new TextDecoder().decode(viewMemory(player.playtile_resize_buffer(length), length));
}

function sendRequest(type, fields) {
  const request = new TextEncoder().encode(JSON.stringify({ type, ...fields }));
  const { result, error, commands } = JSON.parse(callPlayer(player.playtile_handle_request, request));
  if (error) throw new Error(error);
  for (const command of commands) runCommand(command);
  return result;
}

// Storage. A sandboxed frame has none, and a full one refuses writes; the game then runs without it.

function readStorage(key) {
  try {
    return localStorage.getItem(storagePrefix + key);
  } catch {
    return null;
  }
}

function writeStorage(key, text) {
  try {
    if (text) localStorage.setItem(storagePrefix + key, text);
  } catch (error) {
    console.warn(`The ${key} cannot be stored: ${error}`);
  }
}

// Commands

function runCommand(command) {
  if (command === "save_run") {
    const { name, text } = sendRequest("record_run");
    const link = Object.assign(document.createElement("a"), { download: name });
    link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } else if (command === "toggle_full_screen") {
    const change = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
    change.catch(console.warn);
  }
}

// Audio. Browsers allow it only after a gesture of the user.

let audio;
let music;
const audioBuffers = new Map();

function loadAudioBuffer(path) {
  if (!audioBuffers.has(path)) {
    const { address, length } = sendRequest("read_file", { path });
    const decoding = audio.decodeAudioData(viewMemory(address, length).slice().buffer);
    audioBuffers.set(path, decoding.catch((error) => console.warn(`${path} cannot be decoded: ${error}`)));
  }
  return audioBuffers.get(path);
}

function enableAudio() {
  if (!audio) {
    audio = new AudioContext();
    for (const path of sendRequest("list_sounds")) loadAudioBuffer(path);
  }
  if (audio.state !== "running" && !document.hidden) audio.resume();
}

// Plays the file at `path` once it is decoded. The result has the output node, and a function that stops it.
function startSound({ path, gain }, loop) {
  const output = new GainNode(audio, { gain });
  output.connect(audio.destination);
  const starting = loadAudioBuffer(path).then((buffer) => {
    if (!buffer) return;
    const source = new AudioBufferSourceNode(audio, { buffer, loop });
    source.connect(output);
    source.onended = () => output.disconnect();
    source.start();
    return source;
  });
  return { path, output, stop: () => starting.then((source) => source?.stop()) };
}

function playAudio(frame) {
  if (audio?.state !== "running") return;
  for (const sound of frame.sounds) startSound(sound, false);
  if (frame.music?.path !== music?.path) {
    music?.stop();
    music = frame.music && startSound(frame.music, true);
  }
  if (music) music.output.gain.value = frame.music.gain;
}

// The overlay

const shownValues = new Map();

// Calls `update` if `value` differs from the one that the element `id` shows.
function updateElement(id, value, update) {
  const serialized = JSON.stringify(value);
  if (shownValues.get(id) === serialized) return;
  shownValues.set(id, serialized);
  update(getElement(id), value);
}

function createElement(tag, textContent, className = "", onclick = null) {
  return Object.assign(document.createElement(tag), { textContent, className, onclick });
}

const changeSettings = (change) => sendRequest("change_settings", { change });

function showMenu(element, menu) {
  element.hidden = !menu;
  if (!menu) return;
  getElement("menu-heading").textContent = menu.heading;
  const createItem = ([command, label], index) =>
    createElement("button", label, index === menu.selected_index ? "selected" : "", () => sendRequest("command", { command }));
  getElement("menu-items").replaceChildren(...menu.items.map(createItem));
}

function showSettings(element, settings) {
  element.hidden = !settings;
  if (!settings) return;
  getElement("volume").value = settings.volume;
  getElement("music_volume").value = settings.music_volume;
  getElement("muted").checked = settings.muted;
  const createRow = ({ button, controls, is_listening }) => {
    const cell = createElement("div", "");
    for (const [index, name] of controls.entries()) {
      cell.append(createElement("button", `${name} ×`, "", () => changeSettings({ unbind: [button, index] })));
    }
    const [text, className] = is_listening ? ["Press a key or a gamepad button", "selected"] : ["Add…", ""];
    cell.append(createElement("button", text, className, () => changeSettings({ listen: button })));
    return [createElement("span", button), cell];
  };
  getElement("bindings").replaceChildren(...settings.bindings.flatMap(createRow));
}

function createTouchButton({ label, center: [x, y], radius, is_held }) {
  const element = createElement("div", label, is_held ? "held" : "");
  const diameter = `${2 * radius}px`;
  Object.assign(element.style, { left: `${x - radius}px`, top: `${y - radius}px`, width: diameter, height: diameter });
  return element;
}

function showOverlay(frame) {
  updateElement("counters", frame.counters, (element, counters) =>
    element.replaceChildren(...counters.map(([className, text]) => createElement("span", text, className))),
  );
  updateElement("message", frame.message, (element, text) => (element.textContent = text));
  updateElement("touch-buttons", frame.touch_buttons, (element, buttons) =>
    element.replaceChildren(...buttons.map(createTouchButton)),
  );
  updateElement("pause", !!frame.menu, (element, isHidden) => (element.hidden = isHidden));
  updateElement("menu", frame.settings ? null : frame.menu, showMenu);
  updateElement("settings", frame.settings, showSettings);
}

// Frames

function showPicture({ address, size: [width, height], magnification }) {
  updateElement("canvas", [width, height, magnification / devicePixelRatio], (_, [, , cssScale]) => {
    Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width * cssScale}px`, height: `${height * cssScale}px` });
  });
  context.putImageData(new ImageData(viewMemory(address, 4 * width * height), width, height), 0, 0);
}

function readGamepads() {
  try {
    const describeGamepad = ({ index, buttons, axes }) => ({ id: index, buttons: buttons.map((button) => button.pressed), axes });
    return navigator.getGamepads().filter(Boolean).map(describeGamepad);
  } catch {
    // The API is missing on plain HTTP, and the embedding page may deny it.
    return [];
  }
}

function runFrame(time) {
  const seconds = (time - (previousTime ?? time)) / 1000;
  previousTime = time;
  const gamepads = readGamepads();
  if (gamepads.some(({ buttons }) => buttons.includes(true))) enableAudio();
  const canvasSize = [innerWidth, innerHeight].map((length) => Math.ceil(length * devicePixelRatio));
  const frame = sendRequest("frame", { seconds, canvas_size: canvasSize, pixel_ratio: devicePixelRatio, gamepads });
  if (frame.picture) showPicture(frame.picture);
  showOverlay(frame);
  playAudio(frame);
  writeStorage("settings", frame.unsaved_settings);
  writeStorage("progress", frame.unsaved_progress);
  requestAnimationFrame(runFrame);
}

// Events

function handleKey(event) {
  const isDown = event.type === "keydown";
  const isBrowserShortcut = event.ctrlKey || event.metaKey || event.altKey;
  // A focused button or slider keeps the keys that operate it.
  const isForWidget = event.target.matches(":is(button, input):focus-visible") && /^(Arrow|Enter|Space)/.test(event.code);
  if (isDown && (isBrowserShortcut || isForWidget)) return;
  if (isDown) enableAudio();
  if (sendRequest("key", { code: event.code, is_down: isDown, is_repeat: event.repeat })) event.preventDefault();
}

function suspendGame() {
  writeStorage("progress", sendRequest("suspend"));
}

function listenToEvents() {
  addEventListener("keydown", handleKey);
  addEventListener("keyup", handleKey);
  const phases = { pointerdown: "down", pointermove: "move", pointerup: "up", pointercancel: "up" };
  for (const [type, phase] of Object.entries(phases)) {
    surface.addEventListener(type, ({ pointerId, clientX, clientY, pointerType }) =>
      sendRequest("pointer", { id: pointerId >>> 0, phase, position: [clientX, clientY], is_touch: pointerType === "touch" }),
    );
  }
  surface.oncontextmenu = (event) => event.preventDefault();
  // A clicked button must not take the keys from the game.
  addEventListener("mousedown", (event) => event.target.matches("button") && event.preventDefault());
  addEventListener("pointerup", () => {
    // In a frame, keys arrive only once it has the focus.
    focus();
    enableAudio();
  });
  addEventListener("blur", suspendGame);
  addEventListener("pagehide", suspendGame);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) suspendGame();
    audio?.[document.hidden ? "suspend" : "resume"]();
  });

  getElement("pause").onclick = () => sendRequest("command", { command: "pause" });
  getElement("volume").oninput = ({ target }) => changeSettings({ volume: target.valueAsNumber });
  getElement("music_volume").oninput = ({ target }) => changeSettings({ music_volume: target.valueAsNumber });
  getElement("muted").oninput = ({ target }) => changeSettings({ muted: target.checked });
  getElement("reset-bindings").onclick = () => changeSettings("reset_bindings");
  getElement("close-settings").onclick = () => changeSettings("close");
}

function showError(error) {
  getElement("message").textContent = `The game has stopped. ${error?.message ?? error}`;
}

addEventListener("error", (event) => showError(event.error ?? event.message), { once: true });
try {
  const [module, game] = await Promise.all([decodeElement("module"), decodeElement("package")]);
  player = (await WebAssembly.instantiate(module)).instance.exports;
  player.playtile_register_traits?.();
  const error = callPlayer(player.playtile_start_v1, game);
  if (error) throw new Error(error);
  sendRequest("restore", {
    progress: readStorage("progress"),
    settings: readStorage("settings"),
    has_touch_screen: matchMedia("(pointer: coarse)").matches,
    allows_full_screen: !!document.fullscreenEnabled,
  });
  listenToEvents();
  requestAnimationFrame((time) => {
    runFrame(time);
    performance.mark("first-frame");
  });
  window.playtile = { getStatus: () => sendRequest("get_status"), replay: (inputs) => sendRequest("replay", { inputs }) };
} catch (error) {
  showError(error);
}
