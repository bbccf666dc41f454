
// The token is kept for this host and port alone, so that a bookmark from an earlier run can be renewed.
{
  const here = new URL(location.href);
  if (!("locked" in document.body.dataset)) {
    localStorage.token = here.searchParams.get("token");
  } else if (localStorage.token && localStorage.token !== here.searchParams.get("token")) {
    here.searchParams.set("token", localStorage.token);
    location.replace(here);
  }
}

document.addEventListener("pick", ({target, detail}) => {
  if (!target.dataset.link) return;
  const {address, fields, anchor} = JSON.parse(target.dataset.link);
  const next = new URL(address, location.href);
  const known = Object.entries(fields).filter(([, field]) => detail[field] != null);
  for (const [name, field] of known) next.searchParams.set(name, String(detail[field]).replace(/T00:00:00$/, ""));
  next.hash = anchor;
  if (known.length) location.assign(next);
});

const task = document.getElementById("task");
if (task) {
  const bar = document.querySelector("progress");
  const poll = async () => {
    const status = await fetch(task.dataset.status).then(response => response.json()).catch(() => null);
    if (!status) return void (task.textContent = "The explorer has stopped. Start it again in the terminal.");
    if (!status.running) return location.reload();
    task.textContent = status.task + (status.total ? `: ${status.done} of ${status.total}` : " …");
    if (status.total) bar.value = status.done / status.total; else bar.removeAttribute("value");
    setTimeout(poll, 400);
  };
  poll();
}
