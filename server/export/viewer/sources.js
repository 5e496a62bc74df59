// Where parts come from: the document itself for a file, and `canon trace view --live` otherwise.

const isLive = () => !document.querySelector('script[data-part="run"]');

/** @returns {PartSource} */
function fileSource() {
  const scripts = new Map([...document.scripts].map((script) => [script.dataset.part, script]));
  /** @type {PartSource} */
  const read = async (name) => {
    const script = scripts.get(name);
    if (!script) {
      const reason = name !== 'missing' && (await read('missing'))[name.split('/')[0]];
      throw new Error(reason ? `Not in this file: ${reason}` : `This file lacks its part ${name}.`);
    }
    if (script.type === 'application/json') return JSON.parse(script.text);
    const packed = atob(script.text);
    const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
    const {body} = new Response(bytes);
    return new Response(body?.pipeThrough(new DecompressionStream('gzip'))).json();
  };
  return read;
}

/** @param {string} run @returns {PartSource} */
const liveSource = (run) => (name) => fetchJson('part', {run, name});

/**
 * Calls a method of TraceService.
 * @param {string} method
 * @param {object} request
 */
const rpc = (method, request) => fetchJson(`rpc/${method}`, {request: JSON.stringify(request)});

/** @param {string} path @param {Record<string, string>} query @returns {Promise<any>} */
async function fetchJson(path, query) {
  const fields = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  const response = await fetch(`${path}?${fields.join('&')}`).catch(() => {
    throw new Error('No answer from `canon trace view --live`. Is it still running?');
  });
  if (!response.ok) throw new Error((await response.text()).trim() || `The request failed with ${response.status}.`);
  return response.json();
}
