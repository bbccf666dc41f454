// The chooser writes a condition into a box, from a field's values as the selected documents have them.
function offerChooser(dialog) {
  const form = dialog.querySelector("form"), list = form.querySelector("ul"), remark = form.querySelector(".caption");
  const ticked = new Set();
  let box, nAsked = 0;

  async function listValues() {
    const url = new URL(dialog.dataset.values, location.href), number = ++nAsked;
    url.searchParams.set("field", form.field.value);
    url.searchParams.set("like", form.like.value);
    const {error, values = [], n_more: nMore} = await ask(url);
    if (number !== nAsked) return;
    remark.textContent = error ?? (nMore ? `${nMore.toLocaleString("en")} more. Type a part of one to find it.` : "");
    list.replaceChildren(...values.map(({value, written, count}) => {
      const tick = element("input", {type: "checkbox", checked: ticked.has(written)});
      tick.onchange = () => (tick.checked ? ticked.add(written) : ticked.delete(written));
      const size = element("small", {}, `${count.toLocaleString("en")} ${count === 1 ? "document" : "documents"}`);
      return element("li", {}, element("label", {}, tick, element("span", {}, value), size));
    }));
  }

  function startAnew() {
    ticked.clear();
    form.like.value = "";
    list.replaceChildren();
    listValues();
  }

  form.field.onchange = startAnew;
  form.like.oninput = listValues;
  for (const button of document.querySelectorAll("[data-chooses]")) {
    button.onclick = () => {
      box = document.getElementById(`box-${button.dataset.chooses}`);
      dialog.returnValue = "";
      dialog.showModal();
      startAnew();
    };
  }
  dialog.onclose = () => {
    if (!dialog.returnValue || !ticked.size) return;
    const condition = form.field.value + form.operator.value + [...ticked].join(",");
    const isWhere = box.name === "where";
    box.value = isWhere && box.value.trim() ? `${box.value}; ${condition}` : condition;
    if (isWhere) box.form.requestSubmit();
  };
}

if (document.getElementById("chooser")) offerChooser(document.getElementById("chooser"));
