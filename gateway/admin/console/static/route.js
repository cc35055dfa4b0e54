// The whole state of a page is in the URL's fragment, as #/page?name=value, so links and the back button work.

/** @typedef {Record<string, string | number | undefined>} Query */
/** @typedef {{page: string, query: Record<string, string | undefined>}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Leaves out what is empty. @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? "?" + String(new URLSearchParams(given)).replaceAll("%2F", "/") : "";
}

/** @param {string} page @param {Query} query */
export const href = (page, query = {}) => `#/${page}${queryString(query)}`;

/** Links to the current page with some changes. @param {Query} changes */
export function hrefWith(changes) {
  const { page, query } = currentRoute();
  return href(page, { ...query, ...changes });
}
