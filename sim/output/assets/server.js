// Asking `hpasim serve`.

const UPLOAD_MOST_MIB = 64; // the server closes the connection on more, before it can say why

/** @param {string} url @param {BodyInit} body */
async function post(url, body) {
  const response = await fetch(url, { method: "POST", body }).catch(() => {
    throw new Error("No answer. Is `hpasim serve` still running?");
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response;
}

/** @param {"run" | "advice" | "moment"} question @param {RunRequest} request @returns {Promise<any>} */
export async function ask(question, request) {
  return (await post(question, JSON.stringify(request))).json();
}

/** Gives the file's id, which ends with its name. @param {File} file */
export async function upload(file) {
  if (file.size > UPLOAD_MOST_MIB * 2 ** 20) {
    throw new Error(`${file.name} is over ${UPLOAD_MOST_MIB} MiB; name it after \`hpasim serve\` instead.`);
  }
  return (await post(`file?${new URLSearchParams({ name: file.name })}`, file)).text();
}

/** One call at a time; those that come meanwhile become one more. @param {() => Promise<void>} work */
export function coalesced(work) {
  let busy = false,
    wanted = false;
  return async () => {
    wanted = true;
    while (wanted && !busy) {
      wanted = false;
      busy = true;
      await work().finally(() => {
        busy = false;
      });
    }
  };
}
