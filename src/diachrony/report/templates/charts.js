// Paper cannot be clicked, so every folded panel is opened for it.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const panel of folded) panel.open = true;
  addEventListener("afterprint", () => folded.forEach(panel => (panel.open = false)), {once: true});
});

// On a narrow screen a chart is laid out anew, since shrinking it would shrink its type too.
function narrowed(chart, room) {
  const {hconcat, vconcat, layer, encoding, ...rest} = chart;
  if (hconcat || vconcat) return {...rest, vconcat: (hconcat ?? vconcat).map(part => narrowed(part, room))};
  if (layer) rest.layer = layer.map(part => narrowed(part, room));
  if (encoding) rest.encoding = encoding;
  for (const channel of Object.values(encoding ?? {})) {
    if (channel.legend) Object.assign(channel.legend, {columns: 1, gradientLength: room / 2});
  }
  if (encoding?.x?.axis) encoding.x.axis.tickCount = 4;
  if (rest.mark?.limit) rest.mark.limit = room * 0.7;
  // A chart that is narrow already has labels beside it, which need most of the room.
  if (rest.width) rest.width = rest.width < 400 ? room * 0.25 : room - 66;
  return rest;
}

// Draws each chart from the Vega-Lite inside it, and announces it.
const room = document.querySelector("main").clientWidth - 32;
for (const holder of document.querySelectorAll(".chart")) {
  const written = JSON.parse(holder.querySelector("script").textContent);
  const specification = room < 600 ? narrowed(written, room) : written;
  // Tooltips are built as text, because they show the corpus.
  const tooltip = (handler, event, item, value) => {
    let box = document.getElementById("tooltip");
    if (!box) box = document.body.appendChild(Object.assign(document.createElement("div"), {id: "tooltip"}));
    box.hidden = !value;
    if (!value) return;
    box.replaceChildren(...Object.entries(value).flatMap(([name, text]) => [
      Object.assign(document.createElement("b"), {textContent: name}),
      Object.assign(document.createElement("span"), {textContent: text}),
    ]));
    box.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - box.offsetWidth - 20)) + "px";
    box.style.top = Math.max(0, Math.min(event.clientY + 14, innerHeight - box.offsetHeight - 10)) + "px";
  };
  vegaEmbed(holder, specification, {renderer: "svg", actions: false, defaultStyle: false, tooltip}).then(({view}) => {
    holder.dispatchEvent(new CustomEvent("drawn", {detail: view, bubbles: true}));
    holder.dataset.drawn = "";
  });
}
