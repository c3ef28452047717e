// Shows a picture. A click on a group lights every group that shares a tag with it.

const words = (text) => (text ?? "").split(" ").filter(Boolean);

function render({ model, el }) {
  el.classList.add("mr-live");
  let chosen = null;
  const light = (group) => {
    chosen = group === chosen ? null : group;
    const wanted = new Set(words(chosen?.dataset.lights ?? chosen?.dataset.tags));
    el.classList.toggle("mr-following", chosen !== null);
    for (const other of el.querySelectorAll("[data-tags],[data-lights]")) {
      other.classList.toggle("lit", other === chosen || words(other.dataset.tags).some((tag) => wanted.has(tag)));
    }
  };
  const draw = () => {
    el.innerHTML = model.get("scene").svg;
    light(null);
  };
  el.addEventListener("click", (event) => light(event.target.closest("[data-tags],[data-lights]")));
  model.on("change:scene", draw);
  draw();
}

export default { render };
