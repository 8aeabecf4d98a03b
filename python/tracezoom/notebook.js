// Runs in a notebook's output, and finds the way from the browser to a port of the kernel.

/**
 * @param {string} address
 * @param {RequestMode} mode
 */
async function answers(address, mode) {
  const response = await fetch(address, { mode, cache: "no-store" }).catch(() => null);
  return response !== null && (response.ok || response.type === "opaque");
}

/**
 * Through Colab's proxy, or Jupyter's, or else directly. Null if there is no way.
 * @param {number} port
 * @param {string} folder
 */
async function reach(port, folder) {
  const colab = /** @type {any} */ (globalThis).google?.colab?.kernel;
  if (colab) return new URL(folder, await colab.proxyPort(port)).href;
  const settings = document.getElementById("jupyter-config-data")?.textContent;
  const base = settings ? JSON.parse(settings).baseUrl : document.body.dataset.baseUrl;
  const proxied = `${base}proxy/${port}/${folder}`;
  if (base && (await answers(proxied, "same-origin"))) return proxied;
  const direct = `http://127.0.0.1:${port}/${folder}`;
  return (await answers(direct, "no-cors")) ? direct : null;
}

/**
 * @param {string} id The element to draw in.
 * @param {number} port
 * @param {string} folder
 * @param {string} fragment
 * @param {number} height
 */
async function drawViewer(id, port, folder, fragment, height) {
  const place = document.getElementById(id);
  const address = await reach(port, folder);
  if (address === null) {
    place?.replaceChildren(
      "The viewer cannot be reached. Run this cell again. If Jupyter is on another machine, " +
        `install jupyter-server-proxy there and restart Jupyter, or forward port ${port}.`,
    );
    return;
  }
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: address + fragment, title: "tracezoom", height, width: "100%" });
  frame.style.border = "0";
  place?.replaceChildren(frame);
}
