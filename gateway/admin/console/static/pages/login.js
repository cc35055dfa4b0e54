import { forgetLogin, get, hasStatus, keepLogin } from "../api.js";
import { byId, h } from "../ui/dom.js";
import { failure } from "../ui/failure.js";
import { patch } from "../ui/patch.js";
import { field, form } from "../ui/widgets.js";

/** @param {() => void} loggedIn @returns {import("../screen.js").Page} */
export function loginPage(loggedIn) {
  /** @param {Record<string, string>} values */
  async function submit({ user, password }) {
    const status = byId("login-status");
    patch(status, "Checking…");
    keepLogin(user, password);
    try {
      await get("whoami", {});
      loggedIn();
    } catch (error) {
      forgetLogin();
      patch(status, failure(hasStatus(error, 401) ? "the user name or the password is wrong" : error));
    }
  }
  const render = () => form(submit, { class: "card login stack" },
    h("h1", {}, "Log in"),
    field("User", h("input", { name: "user", autocomplete: "username", autocapitalize: "off", required: true, autofocus: true })),
    field("Password", h("input", { name: "password", type: "password", autocomplete: "current-password", required: true })),
    h("div", { id: "login-status", role: "status" }),
    h("button", { class: "primary" }, "Log in"));
  return { title: "Log in", parts: [{ key: "login", render }] };
}
