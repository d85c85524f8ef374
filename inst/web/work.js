// Keeps count of the work that takes real time, so that the clock can wait for it.

/** For how many milliseconds more messages are expected after one on a socket. */
const SOCKET_LULL = 250;

/** The same, after opening a socket or writing to it. */
const REPLY_WAIT = 2000;

/** The same, after one from a frame or a worker. */
const MESSAGE_LULL = 50;

/** What a worker says first, to the frame or worker that started it. */
const WORKER_STARTED = "gdiff: the worker has started";

/**
 * Work that is `needed` is always waited for. So is work that is `open`, unless the page has said
 * that it is ready. Work that is `optional` gets a short while.
 * @typedef {{what: string, kind: "needed" | "open" | "optional"}} Work
 */

const work = {
  /** @type {Set<Work>} */ unfinished: new Set(),
  started: 0,
  socketSends: 0,
};

/**
 * Gives the function that ends it.
 * @param {string} what
 * @param {Work["kind"]} kind
 */
function beginWork(what, kind) {
  const item = { what, kind };
  work.unfinished.add(item);
  work.started++;
  return () => void work.unfinished.delete(item);
}

/** @param {unknown} url */
const beginRequest = (url) => beginWork(`an answer from ${absolute(url)}`, "open");

/** @param {number} milliseconds */
const expectMessages = (milliseconds) =>
  realTimeout(beginWork("messages to stop", "optional"), milliseconds);

const realFetch = fetch.bind(globalThis);

function watchWork() {
  watchFetch();
  watchXhr();
  watchSockets();
  watchWorkers();
  watchDecoding();
}

function watchFetch() {
  intercept(globalThis, "fetch", (fetch, args) => {
    const url = args[0]?.url ?? args[0];
    if (args[1]?.keepalive ?? args[0]?.keepalive) {
      beacons.add(absolute(url));
      return fetch(...args);
    }
    return fetch(...args).finally(beginRequest(url));
  });
  // fetch() is done once it has the headers, and the body may take much longer.
  const readAll = Response.prototype.blob;
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    intercept(Response.prototype, name, (read, _, { url }) => read().finally(beginRequest(url)));
  }
  const body = /** @type {any} */ (Object.getOwnPropertyDescriptor(Response.prototype, "body"));
  const streamed = new WeakSet();
  intercept(body, "get", (get, _, response) => {
    const isStream = response.headers.get("content-type")?.includes("event-stream");
    if (response.url && !isStream && !response.bodyUsed && !streamed.has(response)) {
      streamed.add(response);
      const end = beginRequest(response.url);
      readAll.call(response.clone()).then(end, end);
    }
    return get();
  });
  Object.defineProperty(Response.prototype, "body", body);
}

function watchXhr() {
  /** @type {WeakMap<XMLHttpRequest, string>} */
  const urls = new WeakMap();
  intercept(XMLHttpRequest.prototype, "open", (open, args, request) => {
    urls.set(request, args[1]);
    open(...args);
  });
  intercept(XMLHttpRequest.prototype, "send", (send, args, request) => {
    send(...args);
    if (request.readyState === XMLHttpRequest.DONE) return;
    request.addEventListener("loadend", beginRequest(urls.get(request)));
  });
}

function watchSockets() {
  for (const name of ["WebSocket", "EventSource"]) {
    onConstruct(name, (socket) => {
      const end = beginRequest(socket.url);
      for (const type of ["open", "error"]) socket.addEventListener(type, end);
      intercept(socket, "close", (close, args) => (end(), close(...args)));
      socket.addEventListener("open", expectReply);
      socket.addEventListener("message", () => {
        expectMessages(SOCKET_LULL);
        for (const end of awaitedReplies.splice(0)) end();
      });
      if (name === "WebSocket") watchLoading(socket, "the socket", socket.url);
    });
  }
  intercept(WebSocket.prototype, "send", (send, args) => {
    send(...args);
    work.socketSends++;
    expectReply();
  });
}

/** @type {(() => void)[]} */
const awaitedReplies = [];

function expectReply() {
  const end = beginWork("a message on a socket", "optional");
  awaitedReplies.push(end);
  realTimeout(end, REPLY_WAIT);
}

function watchWorkers() {
  addEventListener("message", () => expectMessages(MESSAGE_LULL));
  onConstruct("Worker", (worker, [url]) => {
    const end = beginWork(`the worker ${absolute(url)}`, "open");
    worker.addEventListener("message", (/** @type {MessageEvent} */ event) => {
      if (event.data === WORKER_STARTED) event.stopImmediatePropagation();
      end();
      expectMessages(MESSAGE_LULL);
    });
    worker.addEventListener("error", end);
    intercept(worker, "terminate", (terminate) => (end(), terminate()));
    watchLoading(worker, "the worker", absolute(url));
  });
  onConstruct("SharedWorker", (worker, [url]) => {
    expectMessages(SOCKET_LULL);
    watchLoading(worker, "the worker", absolute(url));
  });
  if (!hasDocument) postMessage(WORKER_STARTED);
}

/** What the browser does on other threads. */
function watchDecoding() {
  const scope = /** @type {any} */ (globalThis);
  const begin = () => beginWork("the browser to read data", "optional");
  /** @type {[any, string[]][]} */
  const promising = [
    [scope, ["createImageBitmap"]],
    [scope.HTMLImageElement?.prototype, ["decode"]],
    [Blob.prototype, ["arrayBuffer", "text"]],
    [scope.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
    [scope.SubtleCrypto?.prototype, ["decrypt", "deriveKey", "digest", "importKey"]],
  ];
  for (const [owner, names] of promising) {
    for (const name of names) {
      intercept(owner, name, (call, args) => call(...args).finally(begin()));
    }
  }
  /** @type {[any, string[], string[]][]} */
  const signalling = [
    [FileReader.prototype, ["readAsArrayBuffer", "readAsDataURL", "readAsText"], ["loadend"]],
    [IDBFactory.prototype, ["open"], ["success", "error"]],
    [IDBDatabase.prototype, ["transaction"], ["complete", "abort"]],
  ];
  for (const [owner, names, events] of signalling) {
    for (const name of names) {
      intercept(owner, name, (call, args, self) => {
        const [result, end] = [call(...args), begin()];
        for (const type of events) (result ?? self).addEventListener(type, end);
        return result;
      });
    }
  }
}

/** @returns {Work[]} */
function unfinishedWork() {
  const needed = hasDocument
    ? [
        document.readyState !== "complete" && "the page to load",
        document.fonts.status !== "loaded" && "fonts",
        select("video").some(isVideoLoading) && "a video",
        isShinyBusy() && "the Shiny server",
      ]
    : [];
  /** @type {Work[]} */
  const found = needed.flatMap((what) => (what ? [{ what: String(what), kind: "needed" }] : []));
  return [...work.unfinished, ...found];
}
