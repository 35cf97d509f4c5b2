// The page of a broken file: it tries again until the file is mended.
const RETRY_MS = 2000;

async function retry() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.ok) {
    location.reload();
  } else {
    setTimeout(retry, RETRY_MS);
  }
}

setTimeout(retry, RETRY_MS);
