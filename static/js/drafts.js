// What is in the composer, kept for a reload. It lives in this tab only, so that it is not left behind on a
// shared computer. Storage may be full or switched off; typing goes on regardless.

const AS_IT_IS_BYTES = 400_000;
const LONGEST_SIDE = 1568; // As the server scales them.

export function save(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function load(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

// Storage takes only a few megabytes of text, so a large photo is kept at the size that a model would get.
export async function pack(file) {
  const small = file.size > AS_IT_IS_BYTES ? await scaled(file).catch(() => file) : file;
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(small);
  });
  return { name: file.name, type: small.type, data: reader.result?.split(",").at(-1) ?? "" };
}

export const unpack = ({ name, type, data }) => new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name, { type });

async function scaled(file) {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  return canvas.convertToBlob({ type: file.type === "image/jpeg" ? file.type : "image/webp", quality: 0.9 });
}
