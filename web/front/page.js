// The page. All that comes from a file goes in as text, and never as markup.

import { grouped, printable, typeName } from "./claims.js";

const $ = (id) => document.getElementById(id);
const CHARACTERS_AT_ONCE = 20000, STATEMENTS_AT_ONCE = 20;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const named = (name, hint) => [
  element("bdi", {}, printable(name)),
  " ",
  element("span", { className: "hint" }, hint),
];

// A worker from a blob is bound by the page's content security policy. One from a file is not.
const source = `import ${JSON.stringify(new URL("worker.js", import.meta.url))}`;
const workerUrl = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

const files = {};
let worker, busy, key, fields = [];

/** Drops the verdict and any work towards one, so that none outlives its inputs. */
function reset() {
  if (busy) worker.terminate();
  if (busy || !worker) worker = new Worker(workerUrl, { type: "module" });
  busy = false;
  worker.onmessage = null;
  worker.onerror = () => {
    busy = true;
    say("error", "No verdict", "The verifier could not run. Is node_modules served with the page?");
  };
  $("verdict").replaceChildren();
  $("claim").hidden = true;
  $("verify").disabled = !(files.statement && files.proof);
}

function say(tone, title, text) {
  const notice = [element("strong", {}, title), printable(text)];
  $("verdict").replaceChildren(element("div", { className: `notice ${tone}` }, ...notice));
}

function ask(terms, then) {
  reset();
  busy = true;
  say("busy", terms ? "Verifying…" : "Reading the key…", "");
  worker.postMessage({ files, terms });
  worker.onmessage = ({ data }) => {
    busy = false;
    const { failure, invalid } = data;
    if (failure === undefined) then(data);
    else {
      const reason = `${failure.charAt(0).toUpperCase()}${failure.slice(1)}.`;
      say(invalid ? "invalid" : "error", invalid ? "Invalid" : "No verdict", reason);
    }
    $("verdict").scrollIntoView({ block: "nearest" });
  };
}

async function roleOf(file) {
  const start = await file.slice(0, 7).text().catch(() => "");
  if (start.startsWith("BN")) return start.includes("KEY") ? "key" : "proof";
  return /\.(key|proof)$/i.exec(file.name)?.[1].toLowerCase() ?? "statement";
}

async function take(chosen) {
  const roles = await Promise.all(chosen.map(roleOf));
  reset();
  const twice = roles.find((role, i) => roles.indexOf(role) < i);
  if (twice) return say("error", "No verdict", `Two of those files could be the ${twice}.`);
  roles.forEach((role, i) => {
    files[role] = chosen[i];
    $(`${role}-file`).textContent = printable(chosen[i].name);
  });
  if (key && !roles.includes("key")) return verifyIfReady();
  key = null;
  $("terms").hidden = true;
  if (files.key) ask(null, showKey);
}

function showKey(answer) {
  key = answer;
  $("identity").textContent = key.identity;
  for (const id of ["demands", "optional"]) $(id).replaceChildren();
  fields = key.slots.map((slot) => {
    const demanded = key.demands.includes(slot.name), empty = slot.shape?.includes(0);
    const input = element("input", { required: demanded && !empty });
    const title = named(slot.name, slot.type ? typeName(slot) : "constant");
    $(demanded ? "demands" : "optional").append(element("label", {}, ...title, input));
    return { name: slot.name, input, demanded };
  });
  $("demanded").hidden = key.demands.length === 0;
  $("terms").hidden = false;
  verifyIfReady();
}

function verifyIfReady() {
  reset();
  if (files.statement && files.proof && $("terms").checkValidity()) verify();
}

function verify() {
  const given = fields.filter(({ input, demanded }) => demanded || input.value.trim());
  const typed = given.map(({ name, input }) => [name, input.value]);
  ask({ typed, context: $("context").value, security: $("security").valueAsNumber }, showClaim);
}

/** Only an aggregate has a `count`. */
function showClaim({ security, count, claims }) {
  const shows = count ? `The aggregate shows ${count}` : "The proof shows the claim below";
  say("valid", "Valid", `${shows}, with ${security} bits of security.`);
  const partOf = ({ name, kind, text }) => {
    const pieces = inPieces(text, CHARACTERS_AT_ONCE, "characters", (piece) => [
      element("code", {}, piece),
    ]);
    return [element("dt", {}, ...named(name, kind)), element("dd", {}, ...pieces)];
  };
  const claimOf = (parts, i) => [
    ...(count ? [element("h3", {}, `Statement ${i}`)] : []),
    element("dl", {}, ...parts.flatMap(partOf)),
  ];
  const draw = (piece, first) => piece.flatMap((parts, i) => claimOf(parts, first + i));
  $("parts").replaceChildren(...inPieces(claims, STATEMENTS_AT_ONCE, "statements", draw));
  $("claim").hidden = false;
}

/** Shows a long text or list a piece at a time, since laying it all out would stall the page. */
function inPieces(whole, size, unit, draw) {
  const box = element("div", {}), more = element("button", { className: "button" });
  let shown = 0;
  more.onclick = () => {
    box.append(...draw(whole.slice(shown, shown + size), shown));
    shown += size;
    more.textContent = `Show more ${unit} (${grouped(whole.length - shown)} left)`;
    more.hidden = shown >= whole.length;
  };
  more.onclick();
  return [box, more];
}

$("picker").onchange = ({ target }) => {
  take([...target.files]);
  target.value = "";
};
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") take([...event.dataTransfer.files]);
};
$("terms").oninput = reset;
$("terms").onsubmit = (event) => {
  event.preventDefault();
  verify();
};
$("stalled").remove();
reset();
