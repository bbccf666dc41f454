// The token is kept for this host and port alone, so that a bookmark or an open tab from an earlier run can be renewed.
{
  const here = new URL(location.href);
  if (!("locked" in document.body.dataset)) {
    localStorage.token = here.searchParams.get("token");
  } else if (localStorage.token && localStorage.token !== here.searchParams.get("token")) {
    here.searchParams.set("token", localStorage.token);
    location.replace(here);
  }
}

// The explorer's answer as an object. It has an `error` if the explorer is gone, or has another token by now.
async function ask(address, options) {
  const url = new URL(address, location.href);
  url.searchParams.set("token", localStorage.token);
  try {
    return await (await fetch(url, options)).json();
  } catch {
    return {error: "The explorer has stopped. Start it again and open its new address once. What you typed is kept."};
  }
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
