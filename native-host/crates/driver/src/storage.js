// Reads or writes an origin's storage, in the form of Playwright's `storageState`. With `saved` it writes.

/**
 * @typedef {{ name: string, keyPath?: string, keyPathArray?: string[] }} Keyed
 * @typedef {Keyed & { autoIncrement: boolean, indexes?: (Keyed & IDBIndexParameters)[], records?: object[] }} Store
 * @typedef {{ name: string, version: number, stores: Store[] }} Database
 * @typedef {{ name: string, value: string }[]} Items
 * @param {{ localStorage?: Items, sessionStorage?: Items, indexedDB?: Database[] } | null} saved
 */
// biome-ignore lint/correctness/noUnusedVariables: the driver calls it in the page.
async function storage(saved) {
  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  /** @param {Uint8Array} bytes */
  const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  /** @param {string} text */
  const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  /** @type {Record<string, unknown>} */
  const CONSTANTS = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
  /** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
  const ARRAYS = {
    ...{ i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array },
    ...{ i32: Int32Array, ui32: Uint32Array, f32: Float32Array, f64: Float64Array },
    ...{ bi64: BigInt64Array, bui64: BigUint64Array },
  };

  /**
   * Maps, sets and blobs are Surefoot's additions. The other tags are Playwright's.
   * @type {(value: any, seen?: Map<object, number>) => Promise<unknown>}
   */
  async function encode(value, seen = new Map()) {
    const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
    if (constant) return { v: constant };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
    const [k] = Object.entries(ARRAYS).find(([, kind]) => value instanceof kind) ?? [];
    if (k) return { ta: { k, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
    if (value instanceof Blob) {
      return {
        blob: toBase64(new Uint8Array(await value.arrayBuffer())),
        type: value.type,
        name: Reflect.get(value, "name"),
      };
    }
    if (seen.has(value)) return { ref: seen.get(value) };
    const id = seen.set(value, seen.size + 1).size;
    /** @param {Iterable<unknown>} items */
    const each = async (items) => {
      const encoded = [];
      for (const item of items) encoded.push(await encode(item, seen));
      return encoded;
    };
    if (Array.isArray(value)) return { a: await each(value), id };
    if (value instanceof Map) return { map: await each(value), id };
    if (value instanceof Set) return { set: await each(value), id };
    if (Object.getPrototypeOf(value) !== Object.prototype) throw new Error(value.constructor.name);
    const values = await each(Object.values(value));
    return { o: Object.keys(value).map((k, index) => ({ k, v: values[index] })), id };
  }

  /** @type {(value: any, seen?: Map<number, object>) => any} */
  function decode(value, seen = new Map()) {
    if (typeof value !== "object" || value === null) return value;
    if ("v" in value) return CONSTANTS[value.v];
    if ("ref" in value) return seen.get(value.ref);
    if ("bi" in value) return BigInt(value.bi);
    if ("d" in value) return new Date(value.d);
    if ("r" in value) return new RegExp(value.r.p, value.r.f);
    if ("ab" in value) return fromBase64(value.ab.b).buffer;
    const TypedArray = ARRAYS[value.ta?.k];
    if (TypedArray) return new TypedArray(fromBase64(value.ta.b).buffer);
    if ("blob" in value) {
      const parts = [fromBase64(value.blob)];
      return value.name ? new File(parts, value.name, value) : new Blob(parts, value);
    }
    const made = (value.a && []) || (value.map && new Map()) || (value.set && new Set()) || {};
    seen.set(value.id, made);
    for (const item of value.a ?? []) made.push(decode(item, seen));
    for (const item of value.map ?? []) made.set(...decode(item, seen));
    for (const item of value.set ?? []) made.add(decode(item, seen));
    for (const { k, v } of value.o ?? []) made[k] = decode(v, seen);
    return made;
  }

  /** @param {IDBObjectStore | IDBIndex} keyed */
  const pathOf = ({ keyPath }) =>
    Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
  const leftOut = new Set();

  /** @type {(database: IDBDatabase, name: string) => Promise<object>} */
  async function readStore(database, name) {
    const store = database.transaction(name).objectStore(name);
    const indexes = Array.from(store.indexNames, (name) => store.index(name)).map((index) => ({
      ...{ name: index.name, ...pathOf(index) },
      ...{ multiEntry: index.multiEntry, unique: index.unique },
    }));
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    const records = [];
    for (const [index, value] of values.entries()) {
      try {
        const key = store.keyPath === null ? { keyEncoded: await encode(keys[index]) } : {};
        records.push({ ...key, valueEncoded: await encode(value) });
      } catch (error) {
        leftOut.add(`a ${/** @type {Error} */ (error).message} in the IndexedDB store ${database.name}/${name}`);
      }
    }
    return { name, autoIncrement: store.autoIncrement, ...pathOf(store), indexes, records };
  }

  /** @param {IDBDatabaseInfo} info */
  async function readDatabase({ name = "", version }) {
    const database = await done(indexedDB.open(name));
    const stores = await Promise.all(Array.from(database.objectStoreNames, (name) => readStore(database, name)));
    database.close();
    return { name, version, stores };
  }

  /** @param {Database} database */
  async function writeDatabase({ name, version, stores }) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes = [], records = [] } of stores) {
        const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
        /** @type {(record: any, name: string) => any} */
        const part = (record, name) => (name in record ? record[name] : decode(record[`${name}Encoded`]));
        for (const record of records) store.put(part(record, "value"), part(record, "key"));
      }
    };
    (await done(opening)).close();
  }

  if (saved) {
    for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
    for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
    return void (await Promise.all((saved.indexedDB ?? []).map(writeDatabase)));
  }
  /** @param {Storage} store */
  const list = (store) =>
    Array.from({ length: store.length }, (_, index) => store.key(index) ?? "")
      .sort()
      .map((name) => ({ name, value: store.getItem(name) }));
  const databases = await Promise.all((await indexedDB.databases()).map(readDatabase));
  const stores = { localStorage: list(localStorage), sessionStorage: list(sessionStorage), indexedDB: databases };
  return { origin, ...stores, leftOut: [...leftOut] };
}
