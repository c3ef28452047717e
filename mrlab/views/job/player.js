// Steps through a run and follows its records. Python drew the picture and worked out every fact
// (see picture.py), so this needs no kernel: the widget and the saved page both use it.

const ICONS = {
  "previous-phase": "M2 3h2v10H2zM9 3v10L4 8zM15 3v10l-5-5z",
  previous: "M3 3h2v10H3zM13 3v10L6 8z",
  play: "M4 2v12l10-6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  next: "M11 3h2v10h-2zM3 3v10l7-5z",
  "next-phase": "M12 3h2v10h-2zM7 3v10l5-5zM1 3v10l5-5z",
  fullscreen: "M1 1h5v2H3v3H1zM15 1v5h-2V3h-3V1zM15 15h-5v-2h3v-3h2zM1 15v-5h2v3h3v2z",
};
const KEYS = {
  ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "previous-phase", ArrowDown: "next-phase",
  PageUp: "previous-phase", PageDown: "next-phase", Home: "first", End: "last",
  " ": "play", f: "fullscreen", Escape: "release",
};
const PAUSE = 1500; // Milliseconds between steps.

const button = (action, title) =>
  `<button data-do="${action}" title="${title}" aria-label="${title}">
    <svg viewBox="0 0 16 16"><path d="${ICONS[action]}"/></svg></button>`;

const FRAME = `
  <div class="mr-bar">
    <div class="mr-transport">
      ${button("previous-phase", "Previous phase (↑)")}${button("previous", "Previous step (←)")}
      ${button("play", "Play or pause (space)")}
      ${button("next", "Next step (→)")}${button("next-phase", "Next phase (↓)")}
      <input type="range" min="0" aria-label="Step">
    </div>
    <p class="mr-sentence" aria-live="polite"><span></span> <small></small><button data-do="follow"></button></p>
    <output></output>${button("fullscreen", "Full screen (F)")}
  </div>
  <div class="mr-stage"><div class="mr-body"></div><div class="mr-headings"></div></div>
  <div class="mr-counters"></div>`;

// `set` moves the view's controls. A saved page has none.
function mount(el, set) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "mr-live mr-player";
  root.tabIndex = 0;
  root.innerHTML = FRAME;
  const one = (selector) => root.querySelector(selector);
  const all = (selector) => [...root.querySelectorAll(selector)];
  const stage = one(".mr-stage"), scrubber = one("input");
  let scene, nodes, links, stops, at = 0, chosen = null, timer = null;

  function show(next) {
    const phase = scene && at < scene.steps.length - 1 ? scene.steps[at].phase : null;
    scene = next;
    one(".mr-body").innerHTML = scene.svg;
    one(".mr-headings").innerHTML = scene.headings;
    one(".mr-counters").replaceChildren(...scene.counters.map((name) => {
      const counter = document.createElement("div");
      counter.innerHTML = "<span></span><b></b>";
      counter.firstChild.textContent = name;
      return counter;
    }));
    nodes = all("[data-node]");
    links = all("[data-source]");
    stops = scene.steps.flatMap((step, n) => (n === 0 || step.phase !== scene.steps[n + 1]?.phase ? [n] : []));
    scrubber.max = scene.steps.length - 1;
    chosen = null;
    play(false);
    go(endOf(phase) ?? stops.at(-1));
  }

  const endOf = (phase) => stops.findLast((n) => scene.steps[n].phase === phase);

  function go(to) {
    const from = at;
    at = Math.max(0, Math.min(to, scene.steps.length - 1));
    const step = scene.steps[at], before = scene.steps[Math.min(from, scene.steps.length - 1)];
    for (const part of all("[data-step]")) part.classList.toggle("later", part.dataset.step > at);
    for (const heading of all("[data-phase]")) heading.classList.toggle("now", heading.dataset.phase === step.phase);
    nodes.forEach((node, n) => node.classList.toggle("now", step.nodes.includes(n)));
    for (const link of links) link.classList.toggle("now", link.dataset.step == at && step.nodes.length > 0);
    all(".mr-counters b").forEach((value, n) => {
      value.textContent = step.counts[n];
      value.classList.toggle("now", step.counts[n] !== before.counts[n] && at < stops.at(-1));
    });
    scrubber.value = at;
    one("output").textContent = `${at + 1} / ${scene.steps.length}`;
    follow(chosen);
    return from;
  }

  function move(to) {
    const from = go(to);
    reveal(nodes[scene.steps[at].nodes.at(-1)] ?? one("[data-phase].now"));
    if (at > from && !matchMedia("(prefers-reduced-motion)").matches) fly(from);
  }

  // Each record that has just appeared slides in from the one that it came from.
  function fly(since) {
    const sources = new Map(links.map((link) => [nodes[link.dataset.target], nodes[link.dataset.source]]));
    const flights = [...sources]
      .filter(([node]) => node.dataset.step > since && node.dataset.step <= at)
      .map(([node, source]) => [node, node.getBBox(), source.getBBox()]);
    for (const [node, end, start] of flights) {
      const transform = [`translate(${start.x - end.x}px, ${start.y - end.y}px)`, "none"];
      node.animate({ transform }, { duration: 500, easing: "ease-in-out" });
    }
  }

  function reveal(node) {
    const box = node.getBoundingClientRect(), view = stage.getBoundingClientRect();
    const isOffSide = box.left < view.left || box.right > view.right + 1;
    const isOffEnd = node.dataset.node && (box.top < view.top + 60 || box.bottom > view.bottom);
    stage.scrollBy(
      isOffSide ? (box.left + box.right - view.left - view.right) / 2 : 0,
      isOffEnd ? box.top - view.top - view.height / 2 : 0,
    );
  }

  function follow(n) {
    chosen = n;
    root.classList.toggle("mr-following", n !== null);
    for (const part of [...nodes, ...links]) {
      const isKin = n !== null && (BigInt(part.dataset.kin) >> BigInt(n)) % 2n === 1n;
      part.classList.toggle("lit", isKin || part === nodes[n]);
      part.classList.toggle("chosen", part === nodes[n]);
    }
    const sentence = n === null ? scene.steps[at].text : nodes[n].dataset.says;
    const hint = n === null && at === stops.at(-1) ? scene.hint : "";
    one(".mr-sentence span").textContent = sentence;
    one(".mr-sentence small").textContent = hint;
    one(".mr-sentence button").textContent = set && nodes[n]?.dataset.key ? "Draw this key’s whole path" : "";
  }

  function play(on) {
    clearInterval(timer);
    timer = null;
    one("[data-do=play] path").setAttribute("d", ICONS[on ? "pause" : "play"]);
    if (!on) return;
    chosen = null;
    move(at === stops.at(-1) ? 0 : at + 1);
    timer = setInterval(() => (at < stops.at(-1) ? move(at + 1) : play(false)), PAUSE);
  }

  function act(action) {
    if (action === "release") return follow(null);
    if (action === "follow") return set({ follow: nodes[chosen].dataset.key });
    if (action === "fullscreen") {
      return document.fullscreenElement ? document.exitFullscreen() : (root.closest(".mr-view") ?? root).requestFullscreen();
    }
    if (action === "play") return play(timer === null);
    seek({
      first: 0, last: Infinity, previous: at - 1, next: at + 1,
      "previous-phase": stops.findLast((n) => n < at) ?? 0,
      "next-phase": stops.find((n) => n > at) ?? at,
    }[action]);
  }

  function seek(to) {
    play(false);
    chosen = null;
    move(to);
  }

  scrubber.addEventListener("input", () => seek(Number(scrubber.value)));
  root.addEventListener("click", ({ target }) => {
    const { do: action, phase, node, key } = target.closest("[data-do],[data-phase],[data-node]")?.dataset ?? {};
    if (action) act(action);
    else if (phase) seek(endOf(phase));
    else if (set && !scene.traced && key) set({ follow: key });
    else if (stage.contains(target)) {
      play(false);
      follow(node === undefined || Number(node) === chosen ? null : Number(node));
    }
    root.focus({ preventScroll: true });
  });
  // On the window, to come before JupyterLab, which keeps every key that the player has no use for.
  function onKey(event) {
    const action = KEYS[event.key], isModified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!action || isModified || !root.contains(event.target)) return;
    event.stopPropagation();
    if (action === "play" && event.target.matches("button")) return;
    event.preventDefault();
    act(action);
  }
  addEventListener("keydown", onKey, true);
  function remove() {
    play(false);
    removeEventListener("keydown", onKey, true);
    root.remove();
  }
  return { show, remove, focus: () => root.focus() };
}
