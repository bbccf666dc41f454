// Draws each chart from the Vega-Lite inside it, and announces clicks on its marks.
for (const holder of document.querySelectorAll(".chart")) {
  const specification = JSON.parse(holder.querySelector("script").textContent);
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
    view.addEventListener("click", (event, item) => {
      if (item?.datum) holder.dispatchEvent(new CustomEvent("pick", {detail: item.datum, bubbles: true}));
    });
    holder.dataset.drawn = "";
  });
}
