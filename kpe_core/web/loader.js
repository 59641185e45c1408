// Hands our ES modules to the browser as blobs. A blob has no folder, so a relative import is given its blob's address.

function moduleLoader(sources) {
  const addresses = new Map();
  function addressOf(name) {
    if (!addresses.has(name)) {
      const imported = (path) => addressOf(new URL(path, `file:///${name}`).pathname.slice(1));
      const source = sources[name].replace(/(?<= from ")\.[^"]+(?=";$)/gm, imported);
      addresses.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return addresses.get(name);
  }
  return (name) => import(addressOf(name));
}
