// What the program has put into the page (sim/output/page/page_script.h).

/** @returns {any} */
export function pageData() {
  return JSON.parse(document.getElementById("page-data")?.textContent ?? "null");
}

/** @param {string} packed @returns {Promise<any>} */
export function unpack(packed) {
  const text = atob(packed),
    bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}
