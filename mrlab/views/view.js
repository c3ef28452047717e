// The widget. It shows a run in the player (player.js goes before this file), and any other picture as it is.

const words = (text) => (text ?? "").split(" ").filter(Boolean);

// A click on a group lights every group that shares a tag with it.
function mountPlain(el, set) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "mr-live mr-plain";
  let chosen = null;
  const light = (group) => {
    chosen = group === chosen ? null : group;
    const wanted = new Set(words(chosen?.dataset.lights ?? chosen?.dataset.tags));
    root.classList.toggle("mr-following", chosen !== null);
    for (const other of root.querySelectorAll("[data-tags],[data-lights]")) {
      other.classList.toggle("lit", other === chosen || words(other.dataset.tags).some((tag) => wanted.has(tag)));
    }
  };
  root.addEventListener("click", (event) => light(event.target.closest("[data-tags],[data-lights]")));
  const show = (scene) => {
    root.innerHTML = (scene.isPath ? "<button>← The whole job</button>" : "") + scene.svg;
    root.querySelector("button")?.addEventListener("click", () => set({ follow: "" }));
    light(null);
  };
  return { show, remove: () => root.remove() };
}

// In every front end, the still is the output just before this one.
const stillBefore = (el) => el && (el.previousElementSibling?.querySelector(".mr-twin") ?? stillBefore(el.parentElement));

function render({ model, el }) {
  el.classList.add("mr-canvas");
  let shown, kind, still;
  const draw = () => {
    const scene = model.get("scene"), wanted = scene.steps ? mount : mountPlain;
    if (wanted !== kind) {
      shown?.remove();
      shown = (kind = wanted)(el, (values) => model.send(values));
    }
    shown.show(scene);
  };
  model.on("change:scene", draw);
  draw();

  const placed = new ResizeObserver(() => {
    const view = el.closest(".mr-view");
    if (!view) return;
    view.onpaste = (event) => view.classList.toggle("mr-lost-cr", event.clipboardData.getData("text").includes("\r"));
    if ((still ??= stillBefore(view))) still.hidden = true;
  });
  placed.observe(el);
  return () => {
    placed.disconnect();
    shown.remove();
    if (still) still.hidden = false;
  };
}

export default { render };
