// Runs on a blank page of an origin, to copy what a login stored there, or to download a file.

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {IDBObjectStoreParameters} options
 * @property {[string, string | string[], IDBIndexParameters][]} indexes
 * @property {any[]} keys
 * @property {any[]} values
 */

/** @typedef {{name: string, version: number, tables: Table[]}} Database */

/**
 * @param {IDBRequest} request
 * @returns {Promise<any>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * Gives all that the origin stores as JSON, or nothing if that is empty.
 * @returns {Promise<Answer>}
 */
async function readStorage() {
  const names = (await indexedDB.databases()).map(({ name }) => String(name));
  const databases = await Promise.all(names.map(readDatabase));
  const [local, session] = [localStorage, sessionStorage].map((store) => Object.entries(store));
  if (local.length + session.length + databases.length === 0) return {};
  return { value: JSON.stringify({ local, session, databases }) };
}

/**
 * @param {string} name
 * @returns {Promise<Database>}
 */
async function readDatabase(name) {
  /** @type {IDBDatabase} */
  const database = await resultOf(indexedDB.open(name));
  const tables = [...database.objectStoreNames].map(async (name) => {
    const table = database.transaction(name).objectStore(name);
    /** @type {Table["indexes"]} */
    const indexes = [...table.indexNames].map((name) => {
      const { keyPath, unique, multiEntry } = table.index(name);
      return [name, keyPath, { unique, multiEntry }];
    });
    const options = { keyPath: table.keyPath, autoIncrement: table.autoIncrement };
    const [keys, values] = await Promise.all([table.getAllKeys(), table.getAll()].map(resultOf));
    return { name, options, indexes, keys, values };
  });
  return { name, version: database.version, tables: await Promise.all(tables) };
}

/**
 * @param {string} json
 * @returns {Promise<Answer>}
 */
async function writeStorage(json) {
  const { local, session, databases } = JSON.parse(json);
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
  await Promise.all(databases.map(writeDatabase));
  return {};
}

/** @param {Database} database */
async function writeDatabase({ name, version, tables }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, options, indexes, keys, values } of tables) {
      const table = opening.result.createObjectStore(name, options);
      for (const index of indexes) table.createIndex(...index);
      const hasOwnKeys = options.keyPath !== null;
      values.forEach((value, i) => table.put(value, hasOwnKeys ? undefined : keys[i]));
    }
  };
  (await resultOf(opening)).close();
}

/** @type {Blob} */
let downloaded;

/**
 * Gives the file's size.
 * @param {string} url
 * @returns {Promise<Answer>}
 */
async function downloadPdf(url) {
  const response = await realFetch(url);
  if (!response.ok) throw new Error(`HTTP error ${response.status} from ${url}`);
  downloaded = await response.blob();
  if (!(await downloaded.slice(0, 1024).text()).includes("%PDF-")) {
    throw new Error(`${url} is neither a page nor a PDF`);
  }
  return { value: downloaded.size };
}

/**
 * Gives a part of the file in base 64.
 * @param {number} start
 * @param {number} length
 * @returns {Promise<Answer>}
 */
async function readDownload(start, length) {
  return { value: (await dataUrl(downloaded.slice(start, start + length))).split(",")[1] };
}
